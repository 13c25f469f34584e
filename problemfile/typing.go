package problemfile

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/runenames"
)

// The slips that come of pasting from a paper or a word processor.

// latex matches the commands that TOML takes for an escape and some letters: \nu is a new line and a u.
// Any other backslash is not valid TOML, or stays in the formula.
var latex = regexp.MustCompile(`\\\\|\\(n(?:u|abla|eq?|ot|eg)|t(?:au|heta|imes|anh?|ext[a-z]*|frac|ilde|o)|r(?:ho|ight|m)|[bfe][a-zA-Z]+)(?:[^a-zA-Z]|$)`)

// latexIn returns the fault of a formula as it stands in the file, quotes and all, or nil.
func latexIn(written string) error {
	for _, match := range latex.FindAllStringSubmatch(written, -1) {
		if match[1] != "" {
			return latexFault(match[1])
		}
	}
	return nil
}

func latexFault(command string) error {
	return fmt.Errorf(`\%.20s is LaTeX, which a formula does not take: write a name with no backslash, a quotient as a/b, and a derivative as u_x`, command)
}

var (
	backslashed = regexp.MustCompile(`\\([a-zA-Z]{2,})`)
	bareKey     = regexp.MustCompile(`(?:^|[{,])\s*([\pL\d_]*[^\x00-\x7f][\pL\d_]*)\s*=`)
	straight    = regexp.MustCompile(`"[^"]*"|'[^']*'|#.*`)
)

// whyNotTOML returns the likely cause of a fault in a line, and its cure.
func whyNotTOML(line, complaint string) string {
	outside := straight.ReplaceAllString(line, `""`)
	for _, c := range outside {
		name := fmt.Sprintf("U+%04X, %s", c, strings.ToLower(runenames.Name(c)))
		switch {
		case c <= unicode.MaxASCII || unicode.IsLetter(c):
		case unicode.Is(unicode.Quotation_Mark, c):
			return fmt.Sprintf(`%c (%s) is a curly quote: type a straight " in its place`, c, name)
		case unicode.IsSpace(c) || unicode.Is(unicode.Cf, c):
			return fmt.Sprintf("this line has an invisible %s: type a plain space in its place", name)
		case unicode.Is(unicode.Dash, c):
			return fmt.Sprintf("%c (%s) is no minus to TOML: type a plain - in its place", c, name)
		default:
			return fmt.Sprintf("%c (%s) may stand only between straight quotes", c, name)
		}
	}
	if key := bareKey.FindStringSubmatch(outside); key != nil {
		return fmt.Sprintf(`the name %.40s has a letter beyond a to z, so before = it needs quotes: write "%.40[1]s" = ...`, key[1])
	}
	if command := backslashed.FindStringSubmatch(line); command != nil && strings.Contains(complaint, "escape") {
		if strings.Contains(outside, "file") {
			return "in double quotes a backslash is an escape: write a path with / between its parts"
		}
		return latexFault(command[1]).Error()
	}
	return fmt.Sprintf("this is not valid TOML (%s): put formulas in straight quotes, commas between a list's items, and a point in decimals", complaint)
}
