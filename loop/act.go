package loop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/phrase"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/snapshot"
)

// act takes an action that reaches the browser: it checks the refs, fills in what the model may only name, tells the
// gate, and dispatches.
func (s *Session) act(ctx context.Context, step *Step) (actions.Outcome, error) {
	command := actions.Command{Action: step.Action, Step: step.Number, Target: step.Target, Drop: s.sight.vouched(step.Action.To), Timeout: s.config.ActionTimeout}
	command.HoldsSecret, command.Careful = s.masker.holdsSecret, s.sight.patient
	info := confirm.Step{Number: step.Number}
	if refusal := s.masker.reveal(&command.Action); refusal != "" {
		return notDispatched("%s", refusal), nil
	}
	info.Action = command.Action
	if s.sight.page != nil {
		refusal, err := s.gather(ctx, &command, &info)
		if refusal == "" && err == nil {
			refusal = s.fillIn(&command, &info)
		}
		if refusal != "" || err != nil {
			return notDispatched("%s", refusal), err
		}
	}
	info.Action.URL, info.Action.File = command.URL, command.File
	info.Path, info.Private = command.Path, s.masker.takePrivate()
	if refusal, err := s.gate.Begin(ctx, info); refusal != "" || err != nil {
		return notDispatched("%s", refusal), err
	}
	if s.browser.parked != nil && command.Kind == actions.Open {
		s.browser.unpark()
		if err := s.launch(ctx); err != nil {
			return actions.Outcome{}, err
		}
	}
	outcome, err := s.browser.Act(ctx, command)
	s.pictures.camera = s.browser.currentCamera()
	return outcome, err
}

// gather reads the target again, and whatever else the gate will need. It says why a ref is no longer good.
func (s *Session) gather(ctx context.Context, command *actions.Command, info *confirm.Step) (refusal string, err error) {
	info.Page = s.sight.page.URL
	if dialog := s.sight.page.Dialog; dialog != nil {
		if !catalog.Has(command.Kind, catalog.OnWindow) {
			return "a dialog is open: answer it with the dialog tool first", nil
		}
		info.Confirm = command.Accept && (dialog.Type == "confirm" || dialog.Type == "prompt")
		return "", nil
	}
	for ref, shown := range map[int]*snapshot.Control{command.Ref: command.Target, command.To: command.Drop} {
		if ref != 0 && shown == nil {
			return s.sight.unvouched(ref), nil
		}
	}
	if command.Drop != nil {
		if _, refusal, err = s.sight.recheck(ctx, command.Drop); refusal != "" || err != nil {
			return refusal, err
		}
	}
	if info.Target, refusal, err = s.sight.recheck(ctx, command.Target); refusal != "" || err != nil {
		return refusal, err
	}
	s.masker.learnFields(info.Target.Private, s.sight.around())
	info.Target.Private = nil
	s.entries.aim(info.Target)
	if command.Target == nil && command.Kind != actions.Press {
		info.Target = snapshot.Target{Account: info.Target.Account} // the focus has no part in it
	}
	info.Account, err = s.showsAccount(ctx)
	return "", err
}

func (s *Session) showsAccount(ctx context.Context) (bool, error) {
	account := s.config.Policy.Account
	if account == nil {
		return false, nil
	}
	text, err := s.sight.textAt(ctx, "")
	return phrase.Shows(text, account.Text), err
}

// fillIn turns names into what they stand for: a secret's value, a granted file's path, a whole address.
func (s *Session) fillIn(command *actions.Command, info *confirm.Step) (refusal string) {
	here, err := url.Parse(cmp.Or(info.Target.FrameURL, s.sight.page.URL))
	if err != nil {
		here = new(url.URL)
	}
	switch kind := command.Kind; {
	case catalog.Has(kind, catalog.EntersText):
		if command.Kind == actions.Dialog && s.sight.page.Dialog != nil {
			if here, err = url.Parse(s.sight.page.Dialog.URL); err != nil {
				here = new(url.URL)
			}
		}
		if command.Text, info.Secrets, err = s.config.Secrets.Expand(s.masker.literals.shield.Replace(command.Text), here); err != nil {
			return err.Error()
		}
		command.Text = s.masker.literals.restore.Replace(command.Text)
		info.Typed, command.Secret = command.Text, len(info.Secrets) > 0
		s.masker.noteSecret(info, command.Text)
	case kind == actions.Upload:
		return fillInFiles(command, info, s.files, s.config.Files)
	case kind == actions.Open:
		command.URL = s.sight.resolve(command.URL)
		s.masker.noteAddress(command.URL)
	}
	return ""
}

// fillInFiles finds the granted file for each line of an upload.
func fillInFiles(command *actions.Command, info *confirm.Step, files map[string]file, given []string) (refusal string) {
	var names, paths []string
	for written := range strings.Lines(strings.TrimSpace(command.File)) {
		written = strings.TrimSpace(written)
		name := filepath.Base(written)
		granted, ok := files[name]
		if !ok || written != name && written != granted.path && !slices.Contains(given, written) {
			return fmt.Sprintf("the user has not granted that file; granted (with --file): %s", cmp.Or(strings.Join(slices.Sorted(maps.Keys(files)), ", "), "none"))
		}
		if !slices.Contains(names, name) {
			names, paths, info.Sizes = append(names, name), append(paths, granted.path), append(info.Sizes, granted.size)
			info.Size += granted.size
		}
	}
	command.File, command.Path = strings.Join(names, "\n"), strings.Join(paths, "\n")
	return ""
}
