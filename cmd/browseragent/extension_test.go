//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheCodeThatExtensionPrintsPairsWithMCP(t *testing.T) {
	u := newUser(t)
	said := u.run(0, "extension", "unpacked").stdout.String()
	u.wantText(said, "unpacked", "chrome://extensions", "Load unpacked")
	var manifest struct {
		Version string `json:"version_name"`
	}
	if text, err := os.ReadFile(filepath.Join(u.home, "unpacked", "manifest.json")); err != nil || json.Unmarshal(text, &manifest) != nil {
		t.Fatalf("the manifest is %s, %v", text, err)
	}

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)
	u.wantText(u.run(2, "mcp", "--extension", "--extension-port", port).stderr.String(), "choose another with --extension-port")
	taken.Close()
	p := u.command(binary, "mcp", "--extension", "--extension-port", port)
	p.Stdout = nil
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(u.Context(), &mcp.CommandTransport{Command: p.Cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(u.Context(), &mcp.CallToolParams{Name: "snapshot", Arguments: map[string]any{}})
	if err != nil {
		t.Fatal(err)
	}
	u.wantText(fmt.Sprint(result.Content[0]), "no extension is paired")

	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"chrome-extension://" + strings.Repeat("a", 32)}}}
	socket, _, err := websocket.Dial(u.Context(), "ws://127.0.0.1:"+port+"/v1/extension", options) //nolint:bodyclose // Dial does
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = socket.CloseNow() }()
	var answer map[string]string
	code := regexp.MustCompile(`[A-Z2-7]{4}-[A-Z2-7]{4}\n`).FindString(said)
	_ = wsjson.Write(u.Context(), socket, map[string]string{"type": "pair", "version": manifest.Version, "code": code})
	if err := wsjson.Read(u.Context(), socket, &answer); err != nil || answer["type"] != "paired" {
		t.Errorf("the answer is %v, %v", answer, err)
	}

	u.wantText(u.run(0, "extension", "unpacked").stdout.String(), "just reload it")
	u.run(0, "extension", "--unpair")
	if again := u.run(0, "extension", "unpacked").stdout.String(); strings.Contains(again, "just reload it") {
		t.Errorf("it is still paired:\n%s", again)
	}
	u.wantText(u.run(2, "extension", ".").stderr.String(), "holds other files")
	u.wantText(u.run(2, "mcp", "--extension", "--headed").stderr.String(), "leave --headed out")
}
