package confirm

import (
	"time"

	"github.com/browseragent/browseragent/internal/strictyaml"
)

// Keys reads a policy's keys into p, for the formats of this module that embed a policy.
func (p *Policy) Keys() strictyaml.Keys { return p.fileKeys() }

// Keys reads a rule's request and fields into r, for the formats of this module that pick out commits.
func (r *Rule) Keys() strictyaml.Keys {
	keys := r.fileKeys()
	delete(keys, "expires")
	return keys
}

// Describes says whether a line of the ledger is one that the rule picks out. With no host, the rule stands for any.
func (r Rule) Describes(c Commit) bool {
	m := c.asRequest()
	if m == nil {
		return false
	}
	m.method = c.Method
	return r.matches(m, m.URL, time.Now())
}
