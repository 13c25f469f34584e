package expr

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Limits on a formula's text.
const (
	MaxLength  = 200_000 // bytes; enough for the largest polygon, with every digit
	MaxNesting = 200
)

// Syntax is a formula as it was written: a number, a name, a call, or an operator with its operands.
type Syntax struct {
	Token string
	Call  bool
	Args  []*Syntax
	Text  string // of the whole
	start int
}

// IsName reports whether s is a name by itself.
func (s *Syntax) IsName() bool { return !s.Call && s.Args == nil && IsName(s.Token) }

// IsName reports whether some text can stand for a value in a formula.
func IsName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(first) && tokens.FindString(text) == text && binding[text] == 0 && text != "not"
}

var (
	tokens  = regexp.MustCompile(`(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|\pL[\pL\d_]*|\*\*|[<>=!]=|[^\s\p{Z}]`)
	aliases = map[string]string{"**": "^", "==": "=", "−": "-", "–": "-", "×": "*", "·": "*", "≤": "<=", "≥": ">="}
	binding = map[string]int{
		"where": 1, "or": 2, "and": 3, "=": comparing, "!=": comparing, "<": comparing, "<=": comparing, ">": comparing, ">=": comparing,
		"+": 5, "-": 5, "*": 6, "/": 6, "^": raising,
	}
)

const comparing, raising = 4, 7

type parser struct {
	text    string
	places  [][]int // of the tokens to come
	end     int     // of the last one taken
	nesting int
}

// ParseSyntax reads a formula, and gives no meaning to its names yet. From the loosest, the operators
// are where, or, and, not, the comparisons, + and -, * and /, a sign, and ^. A chain of comparisons,
// 0 < x < 1, is joined by and.
func ParseSyntax(text string) (*Syntax, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("a formula has at most %d characters, not %d: give parts of it names", MaxLength, len(text))
	}
	p := &parser{text: text, places: tokens.FindAllStringIndex(text, -1)}
	s, err := p.formula(0)
	if err == nil && p.peek() != "" {
		err = p.unexpected("")
	}
	return s, err
}

func (p *parser) peek() string {
	if len(p.places) == 0 {
		return ""
	}
	token := p.text[p.places[0][0]:p.places[0][1]]
	return cmp.Or(aliases[token], token)
}

func (p *parser) take() string {
	token := p.peek()
	p.end, p.places = p.places[0][1], p.places[1:]
	return token
}

func (p *parser) node(start int, token string, args ...*Syntax) *Syntax {
	return &Syntax{Token: token, Args: args, Text: p.text[start:p.end], start: start}
}

func isNumber(token string) bool {
	return token != "" && token != "." && (token[0] == '.' || token[0] >= '0' && token[0] <= '9')
}

// unexpected returns the fault of the next token. With nothing wanted, a whole operand lies before it.
func (p *parser) unexpected(wanted string) error {
	token, before := p.peek(), p.text[max(p.end-20, 0):p.end]
	switch {
	case token == "" && p.end == 0:
		return errors.New("the formula is empty")
	case token == "":
		return fmt.Errorf("the formula ends where it needs %s", wanted)
	case token == `\`:
		return fmt.Errorf("a backslash follows %q: a formula takes no LaTeX, so write a name by itself, and a quotient as a/b", before)
	case wanted != "a value" && (token == "(" || IsName(token) || isNumber(token)):
		return fmt.Errorf("an operator is missing between %q and %q: write * for a product", before, token)
	case wanted == "" && token == ",":
		return fmt.Errorf("a comma follows %q: write decimals with a point, and join regions with and", before)
	case token == "'" || token == "′":
		return fmt.Errorf("a prime follows %q: write a derivative as u_x", before)
	case wanted == "":
		return fmt.Errorf("%q cannot follow %q", token, before)
	}
	return fmt.Errorf("%q stands after %q, where %s is needed", token, before, wanted)
}

// formula reads as far as the operators bind more tightly than some level.
func (p *parser) formula(level int) (*Syntax, error) {
	if p.nesting++; p.nesting > MaxNesting {
		return nil, fmt.Errorf("a formula nests at most %d deep: give parts of it names", MaxNesting)
	}
	defer func() { p.nesting-- }()
	left, err := p.operand()
	var compared *Syntax // the right side of a comparison just read
	for err == nil && binding[p.peek()] > level {
		operator := p.take()
		var right *Syntax
		if right, err = p.formula(min(binding[operator], raising-1)); err != nil {
			break
		}
		if binding[operator] == comparing && compared != nil {
			left = p.node(left.start, "and", left, p.node(compared.start, operator, compared, right))
		} else {
			left = p.node(left.start, operator, left, right)
		}
		if compared = nil; binding[operator] == comparing {
			compared = right
		}
	}
	return left, err
}

func (p *parser) operand() (*Syntax, error) {
	token := p.peek()
	if !slices.Contains([]string{"(", "-", "+", "not"}, token) && !IsName(token) && !isNumber(token) {
		return nil, p.unexpected("a value")
	}
	start := p.places[0][0]
	switch p.take(); {
	case token == "(":
		inner, err := p.formula(0)
		if err == nil {
			err = p.close()
			inner.start = start
		}
		return inner, err
	case token == "-" || token == "+" || token == "not":
		level := raising - 1
		if token == "not" {
			level = comparing - 1
		}
		inner, err := p.formula(level)
		return p.node(start, token, inner), err
	case IsName(token) && p.peek() == "(":
		return p.call(start, token)
	}
	return p.node(start, token), nil
}

func (p *parser) call(start int, name string) (*Syntax, error) {
	var args []*Syntax
	for args == nil || p.peek() == "," {
		p.take()
		arg, err := p.formula(0)
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	err := p.close()
	s := p.node(start, name, args...)
	s.Call = true
	return s, err
}

func (p *parser) close() error {
	if p.peek() != ")" {
		return p.unexpected("a closing bracket")
	}
	p.take()
	return nil
}
