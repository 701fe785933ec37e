package chrome

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"
)

func (r *rig) screenshot(secret string) image.Image {
	r.t.Helper()
	data, err := r.browser.Screenshot(r.t.Context(), r.refs.Number, func(text string) bool { return strings.Contains(text, secret) })
	if err != nil {
		r.t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		r.t.Fatal(err)
	}
	return picture
}

// extentOf is the rectangle around the pixels of a colour.
func extentOf(picture image.Image, colour color.RGBA) (extent image.Rectangle) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if color.RGBAModel.Convert(picture.At(x, y)) == colour {
				extent = extent.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return extent
}

func TestScreenshotPaintsOverSecrets(t *testing.T) {
	const style = `<style>.s, .s * { color: #f00; font: bold 30px sans-serif } iframe { width: 250px; height: 110px }</style>`
	red, green := color.RGBA{R: 255, A: 255}, color.RGBA{G: 255, A: 255}
	r := newRig(t)
	framed := r.other.page("/framed", style+`<p class=s>key481`)
	var boxes string
	for _, character := range "key481" {
		boxes += `<input class=s size=1 value=` + string(character) + `>`
	}
	r.show(style + `<p style="color:#0f0;font:bold 30px sans-serif">Public<p class=s>Your key481 here<p class=s><b>key</b><i>481</i></p><input class=s value=key481>` + boxes +
		`<p><iframe style="border:15px solid;padding:9px;transform:scale(.8)" src=` + framed + `></iframe><iframe style=rotate:20deg src=` + framed + `></iframe>`)
	if extentOf(r.screenshot("nothing"), red).Empty() {
		t.Fatal("the text does not show even when it is no secret")
	}
	picture := r.screenshot("key481")
	if left := extentOf(picture, red); !left.Empty() {
		t.Errorf("a secret shows within %v", left)
	}
	if extentOf(picture, green).Empty() {
		t.Error("the public text is painted over")
	}
}

func TestScreenshotMarksShownRefs(t *testing.T) {
	r := newRig(t)
	framed := r.other.page("/framed", `<button style="position:absolute;left:40px;top:50px;width:80px;height:30px">Pay</button>`)
	r.show(`<iframe style="position:absolute;left:200px;top:100px;border:10px solid" src=` + framed + `></iframe>`)
	if drawn := extentOf(r.screenshot("nothing"), markColours[1]); !drawn.Empty() {
		t.Errorf("a control with no ref is marked at %v", drawn)
	}
	r.view(nearView)
	if drawn := extentOf(r.screenshot("nothing"), markColours[1]); drawn != image.Rect(250, 160, 330, 190) {
		t.Errorf("the outline and its tag span %v", drawn)
	}
}
