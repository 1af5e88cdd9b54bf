package push

import (
	"cmp"
	"math"
	"slices"
)

// senders is the number of tasks that may send. Each needs some share of a rate.
func (r *run) senders() int {
	most := uint64(r.options.Distribute)
	return int(min(most, cmp.Or(r.options.Rate, most), cmp.Or(uint64(r.options.ByteRate), most)))
}

// cutFiner cuts lanes further, so that all ranks fall into this many even ranges.
func cutFiner(lanes []*lane, ranges int) (finer []*lane) {
	width := math.MaxUint64/uint64(ranges) + 1
	for _, l := range lanes {
		for first := l.First; ; first = finer[len(finer)-1].Last + 1 {
			last := first + min(width-1-first%width, l.Last-first)
			if finer = append(finer, &lane{First: first, Last: last, Node: l.Node}); last == l.Last {
				break
			}
		}
	}
	return finer
}

// deal shares lanes out in turn, so that the tasks that run at one time are spread over the servers.
func (r *run) deal(lanes []*lane) [][]*lane {
	hands := make([][]*lane, r.senders())
	width := math.MaxUint64/uint64(lanesPerNode*len(hands)) + 1
	for turn, l := range lanes {
		if r.bulk == nil {
			turn = int(l.First / width)
		}
		hands[turn%len(hands)] = append(hands[turn%len(hands)], l)
	}
	return slices.DeleteFunc(hands, func(hand []*lane) bool { return hand == nil })
}
