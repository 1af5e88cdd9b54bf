package syntax

import (
	"regexp"
	"strings"
)

// ZoneSetting is what SET TIME ZONE sets.
const ZoneSetting = "hive.local.time.zone"

// Set is SET. Without Assign it prints one setting, or all of them when Key is empty.
type Set struct {
	Span
	Key, Value string // Key keeps its case and any prefix such as "hivevar:"
	Assign     bool
}

// Reset is RESET: of every setting when Keys is empty.
type Reset struct {
	Span
	Keys      []string
	ToDefault bool // -d: not even the command line's values stay
}

// AddResource is ADD JAR, FILE or ARCHIVE.
type AddResource struct {
	Span
	Kind  string // "jar", "file" or "archive"
	Paths []string
}

// Reload is RELOAD FUNCTIONS.
type Reload struct{ Span }

// RunFile is SOURCE.
type RunFile struct {
	Span
	Path string
}

// Shell is a command after "!".
type Shell struct {
	Span
	Words []string
}

// DFS is a command of Hadoop's file system shell.
type DFS struct {
	Span
	Words []string // without the quotes that held them together
}

// parseCommand reads a statement that isCommand.
func parseCommand(span Span) Statement {
	text := span.Written()
	word := strings.ToUpper(text[:max(1, wordEnd(text, 0))])
	rest := commandText(text[len(word):])
	switch fields := strings.Fields(rest); {
	case word == "!" && len(fields) > 0:
		return &Shell{span, strings.Fields(strings.ReplaceAll(text[1:], `\;`, ";"))}
	case word == "SET":
		return parseSet(span, rest)
	case word == "RESET" && len(fields) > 0 && fields[0] == "-d":
		return &Reset{span, fields[1:], true}
	case word == "RESET":
		return &Reset{span, fields, false}
	case word == "ADD" && len(fields) > 1 && resourceKind(fields[0]) != "":
		return &AddResource{span, resourceKind(fields[0]), unquotedWords(rest)[1:]}
	case word == "ADD":
		panic(span.Errorf("expected ADD JAR, FILE or ARCHIVE, and a path"))
	case word == "DELETE":
		return &DeleteResources{span, resourceKind(fields[0]), unquotedWords(rest)[1:]}
	case word == "LIST" && len(fields) > 0 && resourceKind(fields[0]) != "":
		return &ListResources{span, resourceKind(fields[0])}
	case word == "LIST":
		panic(span.Unsupported(word))
	case len(fields) == 0:
		panic(span.Errorf("expected something after %s", word))
	case word == "SOURCE":
		return &RunFile{span, strings.Trim(rest, `'"`)}
	}
	return &DFS{span, unquotedWords(rest)}
}

func parseSet(span Span, rest string) Statement {
	key, value, assign := strings.Cut(rest, "=")
	switch fields := strings.Fields(strings.ToUpper(key)); {
	case len(fields) == 2 && !assign && (fields[0] == "ROLE" || fields[0] == "AUTOCOMMIT"):
		panic(span.Unsupported("SET " + fields[0]))
	case len(fields) > 2 && !assign && fields[0] == "TIME" && fields[1] == "ZONE":
		return &Set{span, ZoneSetting, strings.Trim(strings.Fields(key)[2], `'"`), true}
	case rest == "-v":
		return &Set{Span: span}
	case len(fields) > 1, assign && len(fields) == 0:
		panic(span.Errorf("expected SET NAME=VALUE"))
	}
	return &Set{span, strings.TrimSpace(key), strings.TrimSpace(value), assign}
}

func unquotedWords(text string) []string {
	quoted := regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
	words := regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`).FindAllString(text, -1)
	for i, word := range words {
		words[i] = quoted.ReplaceAllString(word, "$1$2")
	}
	return words
}
