package runner

import (
	"regexp"
	"strings"

	"hiveport/internal/hql/syntax"
)

// A variable's value may name other variables. These limits stop one that names itself.
const (
	maxSubstitutionDepth = 40 // as in Hive
	maxSubstitutions     = 1_000_000
	maxSubstitutedBytes  = syntax.MaxLength
)

// substitute replaces each ${name} in a statement. As in Hive, one that has no value stays as it is.
func (s *Session) substitute(source syntax.Source) (string, error) {
	text := source.Text
	if !strings.Contains(text, "${") || !s.enabled("hive.variable.substitute", true) {
		return text, nil
	}
	reference := regexp.MustCompile(`\$\{[^}$ ]+\}`)
	added, count := 0, 0
	tooMuch := func() bool { return added > maxSubstitutedBytes || count > maxSubstitutions }
	for range maxSubstitutionDepth {
		before := count
		text = reference.ReplaceAllStringFunc(text, func(written string) string {
			value, found := s.variable(written[2 : len(written)-1])
			if !found {
				return written
			}
			if added, count = added+len(value), count+1; tooMuch() {
				return ""
			}
			return value
		})
		if tooMuch() {
			break
		}
		if count == before {
			for _, unknown := range reference.FindAllString(text, 3) {
				s.warnOfUnknown(source.Line, unknown)
			}
			return text, nil
		}
	}
	whole := syntax.Span{Source: &source, End: len(source.Text)}
	return "", whole.Errorf("the variables in this statement never finish expanding").
		Hintf("does one name itself? They may nest %d deep, and have %d uses", maxSubstitutionDepth, maxSubstitutions)
}

func (s *Session) warnOfUnknown(line int, reference string) {
	fate := "stays as it is"
	if s.engineAddress != nil {
		if _, isSetting := s.settings[reference[2:len(reference)-1]]; isSetting { // which is what a bare name means to Spark
			return
		}
		fate = "is left to the cluster, where Spark puts nothing in its place unless it is a setting"
	}
	s.warnf("line %d: %s has no value and %s; give it one with --hivevar NAME=VALUE", line, reference, fate)
}

// variable finds what ${name} stands for. A bare name is a hivevar.
func (s *Session) variable(name string) (string, bool) {
	if value, found := s.variables["hivevar:"+name]; found {
		return value, true
	}
	if !strings.Contains(name, ":") {
		return "", false
	}
	return s.lookUp(name)
}
