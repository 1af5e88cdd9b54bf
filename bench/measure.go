package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"hiveport/test/harness"
)

// bench is what a suite works with.
type bench struct {
	binary string
	folder string // the suite's own, deleted after it
	runs   int
	scale  float64
}

// rows scales a suite's usual number of rows.
func (b *bench) rows(usual int) int { return int(float64(usual) * b.scale) }

// hiveport returns a run of hiveport whose home is in the suite's folder.
func (b *bench) hiveport(args ...string) *exec.Cmd {
	return command(b.binary, append([]string{"--home", filepath.Join(b.folder, "home")}, args...)...)
}

func command(name string, args ...string) *exec.Cmd {
	// A child's peak of memory starts at this process's own, so that is brought down first.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	cmd := exec.Command(name, args...)
	cmd.Env = slices.Concat(os.Environ(), harness.NoCluster, []string{"TZ=UTC"})
	return cmd
}

// sample is one timed run.
type sample struct {
	elapsed  time.Duration
	resident int64 // the most bytes in memory, if known
	output   string
}

// run times a whole process.
func run(cmd *exec.Cmd) (sample, error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return sample{time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10, stdout.String()}, nil
}

// medians runs the sides in turn, b.runs times over, so that a busy spell of the machine falls on all of them.
func (b *bench) medians(sides ...func() (sample, error)) ([]sample, error) {
	samples := make([][]sample, len(sides))
	for range b.runs {
		for i, side := range sides {
			s, err := side()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	medians := make([]sample, len(sides))
	for i := range samples {
		medians[i] = median(samples[i])
	}
	return medians, nil
}

func median(samples []sample) sample {
	slices.SortFunc(samples, func(x, y sample) int { return cmp.Compare(x.elapsed, y.elapsed) })
	return samples[len(samples)/2]
}

// compare prints how many times faster hiveport was than a peer, beside the goal.
func compare(work string, ours sample, peer string, theirs sample, goal float64) {
	report(ratio{
		work: work, ours: fmt.Sprintf("%.2f s, %d MB", ours.elapsed.Seconds(), ours.resident/1e6),
		peer: peer, theirs: fmt.Sprintf("%.2f s", theirs.elapsed.Seconds()), times: theirs.elapsed.Seconds() / ours.elapsed.Seconds(), goal: goal,
	})
}

func report(r ratio) {
	r.times = math.Floor(r.times*100) / 100 // so that a miss never prints as the goal
	measured = append(measured, r)
	fmt.Printf("  %-46s %18s   %-18s %8s   %5.2fx  %s\n", r.work, r.ours, r.peer, r.theirs, r.times, verdict(r.met(), fmt.Sprintf("%.2gx", r.goal)))
}

func verdict(met bool, goal string) string {
	if met {
		return "meets " + goal
	}
	return "MISSES " + goal
}
