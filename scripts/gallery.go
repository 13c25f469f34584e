//go:build ignore

// Gallery solves the examples, and makes the pictures of docs/gallery.md again. Run it from the repository's root. Any
// arguments are flags for each solve:
//
//	go run scripts/gallery.go --accuracy 1e-3 --time 15s
package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// pictures has the one to keep of each example, and the share of its width and its height that the wanted panels take.
var pictures = []struct {
	example, file string
	width, height float64
}{
	{"bracket", "plot-T.png", 1, 1},
	{"bracket-plug", "plot-flux.png", 0.5, 1},
	{"bracket-hot", "plot-T.png", 0.5, 1},
	{"flange", "plot-T.png", 0.5, 1},
	{"weather", "plot-T.png", 0.34, 1},
	{"cylinder-drag", "streamlines.png", 1, 1},
	{"drum-modes", "plot-u4.png", 0.5, 1},
	{"influenza", "fit.png", 0.5, 1},
	{"inverse-brinkman", "fit.png", 0.5, 1},
	{"inverse-wave-speed-field", "plot-c.png", 0.34, 1},
	{"wave-packet", "plot-density.png", 0.34, 1},
	{"melting-front", "plot-s.png", 0.5, 0.5},
	{"double-layer-cut", "plot-u.png", 0.5, 1},
	{"double-layer-mapped", "plot-u.png", 0.5, 1},
	{"heat", "plot-u.png", 0.5, 0.5},
	{"wave-initial-velocity", "plot-u.png", 0.5, 0.5},
	{"advection-periodic-fast", "plot-u.png", 0.5, 0.5},
	{"steel-beam-si", "plot-w.png", 0.5, 0.5},
	{"kovasznay-flow", "streamlines.png", 1, 1},
	{"channel-flow-parametric", "streamlines.png", 1, 1},
	{"helmholtz-hole-neumann", "plot-u.png", 0.34, 1},
	{"lshape-corner-singularity", "plot-u.png", 0.34, 1},
	{"biharmonic-clamped", "plot-u.png", 0.34, 1},
	{"two-layer-wall", "plot-T1.png", 0.34, 1},
	{"oscillator-interior-anchor", "plot-y.png", 0.5, 1},
	{"third-order-ode", "plot-u.png", 0.5, 1},
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(flags []string) error {
	work, err := os.MkdirTemp("", "gallery")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	gopinn := filepath.Join(work, "gopinn")
	if said, err := exec.Command("go", "build", "-o", gopinn, "./cmd/gopinn").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	var failures []error
	for _, p := range pictures {
		out := filepath.Join(work, p.example)
		said, err := exec.Command(gopinn, append([]string{"solve", "examples/" + p.example + ".toml", "--out", out}, flags...)...).CombinedOutput()
		if err == nil {
			err = shrink(filepath.Join(out, p.file), "docs/figures/gallery/"+p.example+".png", p.width, p.height)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w\n%s", p.example, err, said))
		}
	}
	return errors.Join(failures...)
}

// shrink keeps the top left of a picture, in at most 256 colours.
func shrink(from, to string, width, height float64) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	whole, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		return err
	}
	size := whole.Bounds().Max
	bottom := gutter(height, size.Y, size.X, func(y, x int) color.Color { return whole.At(x, y) })
	kept := image.Rect(0, 0, gutter(width, size.X, bottom, whole.At), bottom)
	small := image.NewPaletted(kept, palette(whole, kept))
	draw.Draw(small, kept, whole, image.Point{}, draw.Src)
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&encoded, small); err != nil {
		return err
	}
	return os.WriteFile(to, encoded.Bytes(), 0o644)
}

// gutter returns the middle of the widest band of white lines that is near a share of the way across them.
func gutter(share float64, lines, length int, at func(line, along int) color.Color) int {
	if share == 1 {
		return lines
	}
	const reach = 70 // pixels
	middle, band, widest := int(share*float64(lines)), 0, 0
	cut := middle
	for line := middle - reach; line < middle+reach; line++ {
		band++
		for along := range length {
			if color.GrayModel.Convert(at(line, along)) != (color.Gray{Y: 255}) {
				band = 0
			}
		}
		if band > widest {
			cut, widest = line-band/2, band
		}
	}
	return cut
}

// palette takes the commonest colours that are some distance apart, with the least distance that leaves at most 256.
func palette(picture image.Image, part image.Rectangle) color.Palette {
	counts := map[color.RGBA]int{}
	for y := range part.Max.Y {
		for x := range part.Max.X {
			counts[color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)]++
		}
	}
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.R, b.R), cmp.Compare(a.G, b.G), cmp.Compare(a.B, b.B))
	})
	gap := func(a, b uint8) uint8 { return max(a, b) - min(a, b) }
	for distance := uint8(1); ; distance++ {
		var chosen color.Palette
		for _, c := range commonest {
			if !slices.ContainsFunc(chosen, func(other color.Color) bool {
				o := other.(color.RGBA)
				return max(gap(c.R, o.R), gap(c.G, o.G), gap(c.B, o.B)) < distance
			}) {
				chosen = append(chosen, c)
			}
			if len(chosen) > 256 {
				break
			}
		}
		if len(chosen) <= 256 {
			return chosen
		}
	}
}
