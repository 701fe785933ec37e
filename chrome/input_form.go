package chrome

import (
	"context"
	"fmt"
	"strings"
)

func (t *tab) submit(ctx context.Context, el element) (string, error) {
	plan, err := runStep[struct {
		Button *nodeRef `json:"button"`
		Field  nodeRef  `json:"field"`
	}](ctx, el.frame, "planSubmit", el.ref)
	if err != nil {
		return "", err
	}
	if plan.Button != nil {
		return t.click(ctx, el.beside(*plan.Button), clicking{})
	}
	field := el.beside(plan.Field)
	return t.press(ctx, &field, "Enter")
}

func (t *tab) check(ctx context.Context, el element, on bool) (string, error) {
	words := map[string]string{"true": "checked", "false": "unchecked", "mixed": "partly checked"}
	plan, err := runStep[struct {
		Toggle nodeRef `json:"toggle"`
		State  string  `json:"state"`
	}](ctx, el.frame, "planToggle", el.ref, on)
	if err != nil {
		return "", err
	}
	want, toggle := fmt.Sprint(on), el.beside(plan.Toggle)
	if plan.State == want {
		return "it was already " + words[want], nil
	}
	if _, err := t.click(ctx, toggle, clicking{}); err != nil {
		return "", err
	}
	toggle = toggle.touched()
	state, seen := afterwards[string](ctx, el.frame, "toggleState", toggle.ref, plan.State)
	// A box with three states may have to pass through the one that is not wanted.
	if seen && state != want && state != plan.State {
		if _, err := t.click(ctx, toggle, clicking{}); err != nil {
			return partway("it is now "+words[state], "", err)
		}
		state, seen = afterwards[string](ctx, el.frame, "toggleState", toggle.ref, state)
	}
	if seen && state != want {
		return "it was clicked, but is still " + words[state], nil
	}
	return "", nil
}

// foundOption is Found in web/src/page/act/choose.ts.
type foundOption struct {
	Option   *nodeRef `json:"option"`
	Label    string   `json:"label"`
	Selected bool     `json:"selected"`
	Multiple bool     `json:"multiple"`
	Open     bool     `json:"open"`
	Search   *nodeRef `json:"search"`
}

// listPatience is how long a dropdown may take to show its options, in milliseconds.
const listPatience = 2000

// choose makes some options the selection of a list.
func (t *tab) choose(ctx context.Context, el element, options []string) (string, error) {
	if len(options) == 0 {
		return "", refuse("select needs an option")
	}
	plan, err := runStep[struct {
		Native    *nodeRef `json:"native"`
		Concealed bool     `json:"concealed"`
	}](ctx, el.frame, "planChoice", el.ref, options)
	if err != nil {
		return "", err
	}
	if plan.Native == nil {
		d := dropdown{tab: t, control: el}
		detail, err := d.choose(ctx, options)
		if d.done != "" {
			return partway(d.done, detail, err)
		}
		return detail, err
	}
	if !plan.Concealed {
		if _, err := t.aim(ctx, el.beside(*plan.Native), aimOptions{}); err != nil {
			return "", err
		}
	}
	return runStep[string](ctx, el.frame, "chooseNative", plan.Native, options)
}

// dropdown operates a list that the page draws itself.
type dropdown struct {
	tab     *tab
	control element
	done    string // the input given so far, in words
}

func (d *dropdown) gave(done string) {
	d.done, d.control = done, d.control.touched()
}

func (d *dropdown) choose(ctx context.Context, options []string) (string, error) {
	var labels, notes []string
	var found foundOption
	for i, wanted := range options {
		var err error
		if found, err = d.find(ctx, wanted); err != nil {
			return "", err
		}
		labels = append(labels, found.Label)
		if !strings.EqualFold(found.Label, strings.TrimSpace(wanted)) {
			notes = append(notes, fmt.Sprintf("the option chosen was %q", found.Label))
		}
		if found.Selected {
			notes = append(notes, fmt.Sprintf("%q was already selected", found.Label))
			continue
		}
		if err := d.pick(ctx, *found.Option, found.Multiple && i > 0); err != nil {
			return "", err
		}
		d.gave(fmt.Sprintf("%q was chosen", found.Label))
	}
	// Each click may redraw the list, so look again after it.
	for dropped := map[int]bool{}; found.Multiple; {
		surplus, _ := afterwards[[]nodeRef](ctx, d.control.frame, "surplusOptions", d.control.ref, labels)
		if len(surplus) == 0 || dropped[surplus[0].Node] {
			break
		}
		dropped[surplus[0].Node] = true
		if err := d.pick(ctx, surplus[0], true); err != nil {
			return "", err
		}
		d.gave("the selection was changed")
	}
	return strings.Join(notes, "; "), nil
}

// pick clicks an option. To keep the others, some lists need Control held, and the rest do not mind it.
func (d *dropdown) pick(ctx context.Context, option nodeRef, keepOthers bool) error {
	var how clicking
	if keepOthers {
		how.hold = []key{namedKeys()["mod"]}
	}
	if _, err := d.tab.click(ctx, d.control.beside(option), how); err != nil {
		return err
	}
	afterwards[any](ctx, d.control.frame, "listAtRest", d.control.touched().ref)
	return nil
}

// find brings an option into the list: it opens the list if it is shut, and searches it if it has a search box.
func (d *dropdown) find(ctx context.Context, wanted string) (foundOption, error) {
	f := d.control.frame
	found, err := runStep[foundOption](ctx, f, "findOption", d.control.ref, wanted, 0)
	if err == nil && !found.Open {
		if _, err := d.tab.click(ctx, d.control, clicking{}); err != nil {
			return found, err
		}
		d.gave("it was clicked")
		found, err = runStep[foundOption](ctx, f, "findOption", d.control.ref, wanted, listPatience)
	}
	if err != nil || found.Option != nil {
		return found, err
	}
	patience := 0
	if found.Search != nil {
		if err := d.tab.overtype(ctx, d.control.beside(*found.Search), wanted, typed); err != nil {
			return found, err
		}
		d.gave("the list was searched")
		patience = listPatience
	}
	return runStep[foundOption](ctx, f, "seekOption", d.control.ref, wanted, patience)
}
