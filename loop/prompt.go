package loop

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/hostname"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/compact"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

//go:embed rules.txt
var rules string

const (
	// The history keeps between recent and twice as many steps whole. It is folded that many at a time, so that the
	// prompt's prefix stays the same for a provider's cache in between.
	recent  = 10
	maxNote = 2000

	historySource = "history"
)

// prefix is what an agent remembers so that each of its prompts begins as the last one did.
type prefix struct {
	today  string         // the date of the first prompt
	kinds  []actions.Kind // the tools of the last one
	blocks []string       // the lasting blocks of the last one
}

// follow notes the next prompt, and returns how many of its blocks repeat the last one's.
func (p *prefix) follow(prompt Prompt) (repeated int) {
	blocks, _ := prompt.Blocks()
	for repeated < min(len(blocks), len(p.blocks)) && blocks[repeated] == p.blocks[repeated] {
		repeated++
	}
	p.blocks = blocks
	return repeated
}

// prompt assembles what the model is told, from what changes least to what changes most.
func (a *agent) prompt() Prompt {
	s := a.session
	fragments := []provenance.Fragment{{Level: provenance.User, Source: "request", Text: s.config.Task}}
	if strings.TrimSpace(s.config.Preferences.Text) != "" {
		fragments = append(fragments, s.config.Preferences)
	}
	fragments = append(fragments, provenance.Fragment{Level: provenance.User, Source: "settings", Text: a.settings()})
	if s.config.Data != "" {
		fragments = append(fragments, provenance.Fragment{Level: provenance.External, Source: "data", Text: s.config.Data})
	}
	fragments = append(fragments, s.answers...)
	// The configured tools are the same at every step, and a page's are not.
	tools := s.Offered()
	if len(tools) > 0 && tools[0].Source == toolsSource {
		fragments, tools = append(fragments, tools[0]), tools[1:]
	}
	fragments = append(fragments, provenance.Fragment{Level: provenance.Page, Source: historySource, Text: s.history.told().recount()})
	for i := range fragments {
		fragments[i].Text = safetext.Defuse(fragments[i].Text)
	}
	fragments = slices.Concat(fragments, a.callFragments(), s.sight.view.Fragments, tools)
	for _, view := range s.sight.additions {
		fragments = append(fragments, view.Fragments...)
	}
	for i, fragment := range fragments {
		if fragment.Level > provenance.Page { // the user gave the model these words, and it may have to type them again
			fragments[i].Text = s.config.Secrets.RedactOnly(provenance.Given, fragment.Text)
		} else { // a value may have become known since the page was read
			fragments[i].Text, fragments[i].Source = s.masker.redact(fragment.Text), s.masker.redact(fragment.Source)
		}
	}
	prompt := Prompt{Fence: s.fence, Image: s.sight.showImage()}
	kinds, system, ofProgram := a.kinds(), strings.TrimSpace(rules), strings.TrimSpace(programRules)
	if s.config.Compact {
		system, ofProgram, prompt.Format = compact.Rules(kinds), compact.ProgramRules, a.choices(kinds).Schema()
	} else {
		prompt.Tools = catalog.Tools(kinds)
	}
	if s.config.Program != nil {
		system += "\n\n" + ofProgram
	}
	prompt.Fragments = append([]provenance.Fragment{{Level: provenance.Platform, Source: "rules", Text: system}}, fragments...)
	prompt.Repeated = a.prefix.follow(prompt)
	return prompt
}

// kinds leaves out the actions that have had no use so far. They come first in a cache, so one that has joined stays.
func (a *agent) kinds() []actions.Kind {
	s := a.session
	page := cmp.Or(s.sight.page, new(snapshot.Page))
	unknown, _ := s.gate.Report().Standing()
	needed := map[actions.Kind]bool{
		actions.Upload: len(s.files) > 0, actions.Ask: s.config.Person != nil, actions.Call: len(s.config.Tools) > 0 || len(page.Tools) > 0,
		actions.Dialog: page.Dialog != nil, actions.Tab: len(page.Tabs) > 0, actions.Verify: unknown != nil,
	}
	a.prefix.kinds = slices.DeleteFunc(slices.Clone(s.kinds), func(kind actions.Kind) bool {
		now, occasional := needed[kind]
		return occasional && !now && !slices.Contains(a.prefix.kinds, kind)
	})
	return a.prefix.kinds
}

// settings words what the user has set, through flags and files.
func (a *agent) settings() string {
	s := a.session
	a.prefix.today = cmp.Or(a.prefix.today, time.Now().Format("Monday, 2006-01-02"))
	lines := []string{"Today is " + a.prefix.today + "."}
	add := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	policy, secrets := s.config.Policy, s.config.Secrets.Names()
	if s.delegation != nil {
		add(true, "%s", s.delegation.settings(s.single))
	} else {
		sites := policy.Allow
		if start := hostname.SiteOf(s.start); start != "" && !slices.Contains(sites, start) {
			sites = append([]string{start}, sites...)
		}
		add(true, "Sites in scope: %s.", cmp.Or(strings.Join(sites, ", "), "none"))
	}
	add(len(secrets) > 0, "Secrets: %s.", strings.Join(secrets, ", "))
	add(len(s.files) > 0, "Files that you may read or upload: %s.", strings.Join(slices.Sorted(maps.Keys(s.files)), ", "))
	add(policy.ReadOnly, "This run is read-only: every commit is refused.")
	add(policy.Draft, "This run is a draft: fill in everything, then trigger the commit as usual. It is not sent, and the run ends there.")
	add(s.config.Person == nil, "Nobody can answer questions.")
	add(s.schema != nil, "The answer of done must be JSON that meets this schema: %s", strings.Join(strings.Fields(string(s.config.Schema)), " "))
	return strings.Join(lines, "\n")
}

// callFragments are the delegation's input, and the outputs of the last few calls that the observation no longer shows.
func (a *agent) callFragments() (fragments []provenance.Fragment) {
	s := a.session
	for _, step := range slices.Backward(s.history[max(0, len(s.history)-recent):]) {
		heading := outputHeading(step)
		shown := slices.ContainsFunc(s.sight.additions, func(view snapshot.View) bool { return strings.Contains(view.Text(), heading) })
		if step.Outcome.Output != "" && !shown && len(fragments) < earlierOutputs {
			start := []rune(step.Outcome.Output)
			if limit := s.config.Budget / 4; len(start) > limit {
				start = append(start[:limit], '…')
			}
			text := safetext.Defuse(heading + string(start))
			fragments = slices.Insert(fragments, 0, provenance.Fragment{Level: provenance.External, Source: cmp.Or(step.Outcome.Source, toolsSource), Text: text})
		}
	}
	if e := s.delegation; e != nil && !s.single {
		text := safetext.Defuse("The input of " + e.tool + ": " + string(e.input))
		fragments = append(fragments, provenance.Fragment{Level: provenance.Page, Source: historySource, Text: text})
	}
	return fragments
}
