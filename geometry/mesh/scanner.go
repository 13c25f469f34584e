package mesh

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
)

// scanner reads words and numbers. It keeps its first fault, and after that gives only zeros, so a loop needs to look
// at err only to end early.
type scanner struct {
	*source
	content []byte
	at      int
	line    int32
	err     error

	order binary.ByteOrder // of the numbers, or nil while they are text
	width int              // of a binary size, in bytes
}

func (s *scanner) place() int32 {
	if s.binary {
		return int32(s.at)
	}
	return s.line
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = s.fault(s.place(), format, args...)
	}
	s.at = len(s.content)
}

func (s *scanner) cutShort() { s.fail("the file is cut short: save or copy it again") }

// unexpected fails at a word, unless that may be only the start of one in a file that ends there.
func (s *scanner) unexpected(word []byte, wanted string) {
	if s.at == len(s.content) {
		s.cutShort()
	}
	s.fail("found %.30q in place of %s", word, wanted)
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

// skipTo moves on, and counts the lines that it passes.
func (s *scanner) skipTo(end int) {
	for ; s.at < end; s.at++ {
		if c := s.content[s.at]; c == '\n' || c == '\r' && !bytes.HasPrefix(s.content[s.at:], []byte("\r\n")) {
			s.line++
		}
	}
}

// word returns the next, or an empty one at the end.
func (s *scanner) word() []byte {
	start := s.at
	for start < len(s.content) && s.content[start] <= ' ' {
		start++
	}
	if start == len(s.content) {
		s.at = start // a fault here belongs to the last line that has anything
		return nil
	}
	s.skipTo(start)
	for s.at < len(s.content) && s.content[s.at] > ' ' {
		s.at++
	}
	return s.content[start:s.at]
}

func (s *scanner) expect(wanted string) {
	if word := s.word(); !isWord(word, wanted) {
		s.unexpected(word, wanted)
	}
}

func isWord(word []byte, wanted string) bool {
	return string(word) == wanted || bytes.EqualFold(word, []byte(wanted))
}

// restOfLine stops before the line's break.
func (s *scanner) restOfLine() []byte {
	start := s.at
	for s.at < len(s.content) && !isBreak(s.content[s.at]) {
		s.at++
	}
	return bytes.TrimSpace(s.content[start:s.at])
}

// endRecord checks that a line of text has no more numbers, which would otherwise shift all that follow.
func (s *scanner) endRecord() {
	if s.order != nil {
		return
	}
	if rest := s.restOfLine(); len(rest) > 0 {
		s.fail("%.30q is left over: this line has a number too many, or the one before has too few", rest)
	}
}

// take returns the next few bytes.
func (s *scanner) take(n int) []byte {
	if len(s.content)-s.at < n {
		s.cutShort()
		return make([]byte, n)
	}
	s.at += n
	return s.content[s.at-n : s.at]
}

// integer returns one that has 4 bytes if it is binary.
func (s *scanner) integer() int {
	if s.order != nil {
		return int(int32(s.order.Uint32(s.take(4))))
	}
	word := s.word()
	n, err := strconv.Atoi(string(word))
	if err != nil {
		s.unexpected(word, "a whole number")
		return 0
	}
	return n
}

// size returns an integer that has the file's width if it is binary.
func (s *scanner) size() int {
	if s.order != nil && s.width == 8 {
		return int(s.order.Uint64(s.take(8)))
	}
	return s.integer()
}

// count returns a number of things that a header promises, or 0 if the rest of the file cannot hold them.
func (s *scanner) count(n int, things string) int {
	if n < 0 || n > (len(s.content)-s.at)/2 {
		s.fail("it promises %d %s, and only %d bytes follow: the file is cut short or damaged", n, things, len(s.content)-s.at)
		return 0
	}
	return n
}

// within is count, for things of which a mesh may have only so many, and has some already.
func (s *scanner) within(n, already, most int, things string) int {
	if n > most-already {
		s.fail("it promises %d %s, and a mesh may have %d in all: make it coarser", n, things, most)
		return 0
	}
	return s.count(n, things)
}

func (s *scanner) float() float64 {
	if s.order != nil {
		return math.Float64frombits(s.order.Uint64(s.take(8)))
	}
	word := s.word()
	x, err := strconv.ParseFloat(string(word), 64)
	if err != nil && bytes.ContainsRune(word, ',') {
		s.unexpected(word, "a number: save it with decimal points, and spaces between numbers")
	} else if err != nil {
		s.unexpected(word, "a number")
	}
	return x
}

func (s *scanner) skipFloats(n int) {
	for range n {
		s.float()
	}
}

// largest is the most that a coordinate may be, so that a product of four does not overflow.
const largest = 1e60

func (s *scanner) checkCoordinate(x float64) float64 {
	if math.Abs(x) <= largest {
		return x
	}
	s.fail("a coordinate is %v: each must be a finite number, below %v", x, largest)
	return 0
}

func (s *scanner) point() vector {
	return vector{s.checkCoordinate(s.float()), s.checkCoordinate(s.float()), s.checkCoordinate(s.float())}
}
