package chrome

import (
	"testing"

	"github.com/browseragent/browseragent/actions"
)

func TestDrag(t *testing.T) {
	const card = `<button draggable=true ondragstart="event.dataTransfer.setData('text', 'card')" ondragend="note('end')">Card</button>`
	const column = `<p><button style="height:80px" ondragover="event.preventDefault()" ondrop="note(event.dataTransfer.getData('text'))">Done</button>`
	const knob = `<button id=k style="position:absolute;left:50px;top:50px;width:40px;height:40px">Knob</button>
		<button style="position:absolute;left:300px;top:200px;width:100px;height:100px">Goal</button><script>let moves = 0;
		k.onpointerdown = () => { onpointermove = e => moves += e.buttons; onpointerup = e => note((moves > 3) + ' ' + e.clientX + ',' + e.clientY) }</script>`
	to := func(m move, x, y float64) move { m.ToAt = &actions.Point{X: x, Y: y}; return m }
	runInputCases(t, []inputCase{
		{"native, and the mouse works afterwards", card + column + `<button onclick="note('click')">Next</button>`,
			moves{dragTo("Card", "Done"), clickOn("Next")}, "card end click"},
		{"native to a place out of view", card + `<div style="height:2500px"></div>` + column, moves{dragTo("Card", "Done")}, "card end"},
		{"native to a place that takes nothing", card + `<p><button>Wall</button>`, moves{dragTo("Card", "Wall").says("does not accept")}, "end"},
		{"native within a frame", embedded(otherSite, "margin:60px", card+column), moves{dragTo("Card", "Done")}, "card end"},
		{"to a place that is gone", card + column, moves{dragTo("Card", "Done").after(`document.querySelector('p').remove()`).refused("nowhere to drop")}, ""},
		{"pointer", knob, moves{dragTo("Knob", "Goal")}, "true 350,250"},
		{"pointer to a point of the goal", knob, moves{to(dragTo("Knob", "Goal"), 10, 20)}, "true 310,220"},
		{"pointer past the end of a track", `<button id=k onclick=0 style="position:absolute;left:0;width:40px">Knob</button><script>
			onpointerdown = () => { onpointermove = e => k.style.left = Math.min(e.clientX, 100) + 'px'; onpointerup = () => note(k.style.left) }</script>`,
			moves{to(dragTo("Knob", ""), 300, 10)}, "100px"},
		{"pointer by a distance", knob, moves{to(dragTo("Knob", ""), 120, 20)}, "true 170,70"},
	})
}

func TestUpload(t *testing.T) {
	const read = `onchange="files[0].text().then(note)"`
	const chooser = `<button onclick="const i = document.createElement('input'); i.type = 'file';
		i.onchange = () => i.files[0].text().then(note); i.click()">Attach</button>`
	upload := moveOn(actions.Upload, "Attach")
	runInputCases(t, []inputCase{
		{"an input", `<input type=file aria-label=Attach ` + read + `>`, moves{upload}, uploaded},
		{"a hidden input's label", `<label>Attach<input type=file hidden ` + read + `></label>`, moves{upload}, uploaded},
		{"a button that opens a chooser", chooser, moves{clickOn("Attach").says("use upload"), upload}, uploaded},
		{"such a button in a frame", embedded(otherSite, "", chooser), moves{upload}, uploaded},
		{"a drop zone", `<div role=button style="height:90px" ondragover="event.preventDefault()"
			ondrop="event.dataTransfer.files[0].text().then(note)">Attach</div>`, moves{upload.says("dropped")}, uploaded},
		{"a button that takes no file", `<button type=button>Attach</button>`, moves{upload.says("nothing was uploaded")}, ""},
		{"a text field", `<input aria-label=Attach>`, moves{upload.refused("does not take a file")}, ""},
	})
}
