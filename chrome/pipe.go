package chrome

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/chromedp"
)

// maxEncodedBody is how much of a request's body is read, in Base64. It is more than the gate lets out.
const maxEncodedBody = 48 << 20

// pipe is chromedp's pipe transport, except that a huge request cannot fill our memory. Chrome puts the whole body
// into its pause twice, as text and in Base64, and has no setting against that.
type pipe struct {
	*chromedp.PipeConn
	in *bufio.Reader
}

func newPipe(in io.ReadCloser, out io.WriteCloser) pipe {
	return pipe{chromedp.NewPipeConn(in, out), bufio.NewReaderSize(in, 64<<10)}
}

func (p pipe) Read(_ context.Context, message *cdproto.Message) error {
	part, err := p.in.ReadSlice(0)
	trim := bytes.HasPrefix(part, []byte(`{"method":"Fetch.requestPaused"`))
	for t := (trimmer{room: maxEncodedBody}); ; part, err = p.in.ReadSlice(0) {
		if trim {
			t.add(part)
		} else {
			t.kept = append(t.kept, part...)
		}
		if err == nil {
			return jsonv2.Unmarshal(t.kept[:len(t.kept)-1], message, chromedp.DefaultUnmarshalOptions)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// trimmer copies a pause's JSON without the text of the body, and with only so much of its Base64.
type trimmer struct {
	kept []byte
	room int // for Base64

	depth           int
	quoted, escaped bool
	text, encoded   bool // which form of the body the present string is, if any
}

func (t *trimmer) add(part []byte) {
	for _, c := range part {
		switch {
		case t.quoted && (t.escaped || c != '"'):
			t.escaped = !t.escaped && c == '\\'
			if t.encoded {
				t.room--
			}
			if t.text || t.encoded && t.room < 0 {
				continue
			}
		case c == '"':
			// A header may have either name, and lies at depth 4.
			t.quoted = !t.quoted
			t.text = t.depth == 3 && bytes.HasSuffix(t.kept, []byte(`"postData":`))
			t.encoded = t.depth == 5 && bytes.HasSuffix(t.kept, []byte(`"bytes":`))
		case c == '{' || c == '[':
			t.depth++
		case c == '}' || c == ']':
			t.depth--
		}
		t.kept = append(t.kept, c)
	}
}
