package chrome

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

var (
	coverColour = color.RGBA{0x40, 0x40, 0x40, 0xff}
	// Neighbouring refs differ in colour, so that each tag can be matched with its outline.
	markColours = []color.RGBA{{0xd0, 0x10, 0x50, 0xff}, {0x10, 0x50, 0xd0, 0xff}, {0x00, 0x78, 0x30, 0xff}, {0x80, 0x20, 0xc0, 0xff}}
)

// pixels is the smallest rectangle of a picture that holds a box.
func (b box) pixels(scale float64) image.Rectangle {
	if b.Right <= b.Left || b.Bottom <= b.Top {
		return image.Rectangle{}
	}
	return image.Rect(int(math.Floor(b.Left*scale)), int(math.Floor(b.Top*scale)), int(math.Ceil(b.Right*scale)), int(math.Ceil(b.Bottom*scale)))
}

func paint(canvas draw.Image, area image.Rectangle, colour color.Color) {
	draw.Draw(canvas, area, image.NewUniform(colour), image.Point{}, draw.Src)
}

// drawRef outlines a control and tags it with its ref, at a corner that the tags so far leave free.
func drawRef(canvas draw.Image, area image.Rectangle, ref int, taken []image.Rectangle) image.Rectangle {
	colour := markColours[ref%len(markColours)]
	x0, y0, x1, y1 := area.Min.X, area.Min.Y, area.Max.X, area.Max.Y
	for _, side := range []image.Rectangle{
		image.Rect(x0, y0, x1, y0+1), image.Rect(x0, y1-1, x1, y1), image.Rect(x0, y0, x0+1, y1), image.Rect(x1-1, y0, x1, y1),
	} {
		paint(canvas, side, colour)
	}
	face, label := inconsolata.Bold8x16, strconv.Itoa(ref)
	size := image.Pt(len(label)*face.Advance+2, 13)
	tag := image.Rectangle{Max: size}.Add(area.Min)
	// A tag above its control would read as the row before's, so the control's own line comes first.
	corners := []image.Point{{x1, y0}, {x0 - size.X, y0}, {x0, y0 - size.Y}, {x0, y1}}
	if area.Dx() > 5*size.X {
		corners = slices.Insert(corners, 0, image.Pt(x1-size.X, y0))
	}
	for _, corner := range corners {
		if place := (image.Rectangle{Max: size}).Add(corner); place.In(canvas.Bounds()) && !slices.ContainsFunc(taken, place.Overlaps) {
			tag = place
			break
		}
	}
	paint(canvas, tag, colour)
	(&font.Drawer{Dst: canvas, Src: image.White, Face: face, Dot: fixed.P(tag.Min.X+1, tag.Max.Y-1)}).DrawString(label)
	return tag
}
