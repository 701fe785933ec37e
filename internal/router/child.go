package router

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/strictyaml"
)

// child is a program that the file names. It runs in the file's folder.
type child struct {
	dir     string
	command []string
	env     map[string]string
}

// inherited are the only variables that a program gets unasked, so that it sees no key and no other service's secret.
var inherited = strings.Fields(`PATH HOME USER LOGNAME LANG LC_ALL LC_CTYPE TZ TMPDIR XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME
	XDG_STATE_HOME XDG_RUNTIME_DIR SSL_CERT_FILE SSL_CERT_DIR HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy
	SYSTEMROOT SYSTEMDRIVE PATHEXT TEMP TMP USERPROFILE USERNAME APPDATA LOCALAPPDATA PROGRAMFILES PROGRAMDATA`)

func (p *child) keys(r reader, c *capability, keys strictyaml.Keys) strictyaml.Keys {
	p.dir = r.dir
	var args []string
	keys["command"] = func(n strictyaml.Node) error {
		var command []string
		read := strictyaml.Texts(&command)
		if n.IsScalar() {
			command = make([]string, 1)
			read = strictyaml.Text(&command[0])
		}
		if err := read(n); err != nil {
			return err
		}
		if len(command) == 0 || command[0] == "" || len(placeholders(command[0])) > 0 {
			return n.Errorf("the command must name a program, which no input can choose")
		}
		p.command = slices.Concat(command, args)
		return nil
	}
	keys["args"] = func(n strictyaml.Node) error {
		err := strictyaml.Texts(&args)(n)
		if p.command != nil {
			p.command = append(p.command, args...)
		}
		return err
	}
	keys["secrets"] = strictyaml.Each(c.readSecret)
	keys["env"] = func(n strictyaml.Node) error {
		pairs, err := n.Pairs()
		p.env = map[string]string{}
		for _, pair := range pairs {
			if !variableName.MatchString(pair.Name) {
				return pair.Key.Errorf("%q is not the name of a variable", pair.Name)
			}
			if err := r.place(func(value string) error { p.env[pair.Name] = value; return nil })(pair.Value); err != nil {
				return err
			}
		}
		return err
	}
	return keys
}

// find returns the program's path: a name is looked up on PATH, and a relative path starts at the file's folder.
func (p *child) find() (string, error) {
	name := p.command[0]
	if !filepath.IsAbs(name) && strings.ContainsAny(name, `/\`) {
		name = filepath.Join(p.dir, name)
	}
	path, err := exec.LookPath(name)
	if err != nil && strings.Contains(p.command[0], " ") {
		return "", fmt.Errorf("%w; no shell reads the command, so write its words as a list", err)
	}
	return path, err
}

func (p *child) prepare(ctx context.Context, r *Router, c *capability, args []string) (*exec.Cmd, error) {
	path, err := p.find()
	if err != nil {
		return nil, err
	}
	if extension := strings.ToLower(filepath.Ext(path)); runtime.GOOS == "windows" && len(args) > 0 && (extension == ".bat" || extension == ".cmd") {
		return nil, errors.New("a batch file's arguments are read by a shell; name the program that it starts")
	}
	cmd := exec.CommandContext(ctx, path, slices.Concat(p.command[1:], args)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.dir, []string{}, time.Second
	for _, name := range slices.Concat(inherited, c.secrets) {
		if value := r.options.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.env)) {
		cmd.Env = append(cmd.Env, name+"="+p.env[name])
	}
	isolate(cmd)
	return cmd, nil
}

// capped keeps the start of what a program writes.
type capped struct {
	mu    sync.Mutex
	limit int
	text  []byte
	cut   bool
}

func (c *capped) Write(more []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := c.limit - len(c.text)
	c.text, c.cut = append(c.text, more[:min(len(more), room)]...), c.cut || len(more) > room
	return len(more), nil
}

func (c *capped) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.TrimRight(string(c.text), "\r\n")
}

// values is a call's input with its secrets and the paths of its granted files filled in.
func (a *attempt) values(at *url.URL) (map[string]any, error) {
	input, err := a.Fill(at)
	if err != nil {
		return nil, err
	}
	values, err := decode(input)
	for _, name := range a.op.files {
		var paths []any
		for _, file := range words(values[name]) {
			path, err := a.File(file)
			if err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
		if _, isList := values[name].([]any); isList {
			values[name] = paths
		} else if len(paths) == 1 {
			values[name] = paths[0]
		}
	}
	return values, err
}

// runner carries out one operation of a tool or a program. Its Outcome is NotDispatched only if nothing was sent.
type runner func(ctx context.Context, op *operation, values map[string]any, key string) actions.Outcome

// guarded puts a whole call to the gate as one request, and paces it.
func (a *attempt) guarded(ctx context.Context, request *confirm.Request, values map[string]any, run runner) (actions.Outcome, error) {
	paced := func(ctx context.Context, op *operation, values map[string]any, key string) actions.Outcome {
		if err := a.service.pace.wait(ctx); err != nil {
			return refused("%v", err)
		}
		ctx, cancel := within(ctx, a.Timeout)
		defer cancel()
		return run(ctx, op, values, key)
	}
	var own string
	// A rule's verify check reads the call's own output, or that of the read which its address names.
	request.Call.Look = func(ctx context.Context, address string) (string, error) {
		if address == "" {
			return own, nil
		}
		name := address[strings.LastIndex(address, "/")+1:]
		if op := a.capability.known(name); op != nil && (op.effect == reads || op.effect == unstated && a.service.general(name).effect == reads) {
			if outcome := paced(ctx, op, map[string]any{}, ""); !outcome.Failed {
				return outcome.Output, context.Cause(ctx)
			}
		}
		return "", context.Cause(ctx)
	}
	outcome, released, err := a.Guard(ctx, request, func(key string) (outcome actions.Outcome) {
		if key != "" {
			defer a.service.pace.write()()
			outcome = paced(ctx, a.op, values, key)
			own = outcome.Output
			return outcome
		}
		outcome, _ = shared(ctx, &a.service.pace, a.readKey(a.action+" "+word(values)), func(ctx context.Context) (actions.Outcome, bool) {
			outcome := paced(ctx, a.op, values, "")
			return outcome, outcome.Status == actions.NoChange && !outcome.Failed
		}) // a context that ended is reported below
		return outcome
	})
	if err == nil && ctx.Err() == nil && released && outcome.Status == actions.NotDispatched {
		return outcome, unavailable("%s", outcome.Detail)
	}
	if err == nil {
		err = context.Cause(ctx)
	}
	return outcome, err
}
