package llm

import (
	"errors"
	"io"
	"net/http"
)

const maxAnswer = 16 << 20

var errTooLarge = errors.New("the answer is larger than 16 MiB")

// exchange carries one request for go-openai, and keeps the answer as it came.
type exchange struct {
	client *Client
	server endpoint

	sent   bool
	err    error
	status int
	header http.Header
	body   []byte
}

// Do implements openai.HTTPDoer.
func (x *exchange) Do(request *http.Request) (*http.Response, error) {
	server, key := x.server, x.client.config.APIKey
	request.URL.RawQuery = server.url.RawQuery
	request.Header.Set("User-Agent", "browseragent")
	if server.azure() && key != "" && !isJWT(key) {
		request.Header.Del("Authorization") // a deployment's address reads this header as an Entra ID token
		request.Header.Set("Api-Key", key)
	}
	x.sent = true
	response, err := x.client.http.Do(request)
	if x.err = err; err != nil {
		return nil, err
	}
	x.status, x.header = response.StatusCode, response.Header
	x.body, x.err = io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	response.Body.Close()
	if len(x.body) > maxAnswer {
		x.err = errTooLarge
	}
	response.Body = http.NoBody
	return response, nil
}

func isJWT(key string) bool { return len(key) > 100 && key[:3] == "eyJ" }

// sameServer follows a redirect only if it keeps the method and the server, so that neither key nor prompt travels.
func sameServer(request *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > 3 || request.Method != first.Method || request.URL.Host != first.URL.Host || request.URL.Scheme != first.URL.Scheme {
		return http.ErrUseLastResponse
	}
	return nil
}
