package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/browseragent/browseragent/internal/server"
	"github.com/browseragent/browseragent/internal/tag"
)

// tagPart hosts the script tag for the origins that are listed.
type tagPart struct {
	origins []string
	hub     *tag.Hub
}

func (p *tagPart) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&p.origins, "tag-origin", nil,
		"host the script tag for pages of `ORIGIN`, whose tokens are signed with BROWSERAGENT_TAG_SECRET (repeatable)")
}

func (p *tagPart) configure(context.Context, *server.Config) (done func(), err error) {
	if len(p.origins) == 0 {
		return nil, nil
	}
	if p.hub, err = tag.NewHub(strings.TrimSpace(os.Getenv("BROWSERAGENT_TAG_SECRET")), p.origins); err != nil {
		return nil, fmt.Errorf("--tag-origin: %w", err)
	}
	return nil, nil
}

func (p *tagPart) mount(s *server.Server) error {
	if p.hub != nil {
		p.hub.Mount(s)
	}
	return nil
}
