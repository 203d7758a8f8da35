package report_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/cdp"

	"github.com/wireproof/wireproof/framework/internal/process"
)

// tab is a page in Chromium, driven by the DevTools protocol.
type tab struct {
	ctx     context.Context
	client  *cdp.Client
	session string
}

// pipes carry the protocol with no port: each message ends in a zero byte.
type pipes struct {
	in  *bufio.Reader
	out io.Writer
}

func (p pipes) Send(message []byte) error {
	_, err := p.out.Write(append(message, 0))
	return err
}

func (p pipes) Read() ([]byte, error) {
	message, err := p.in.ReadBytes(0)
	return message[:max(len(message)-1, 0)], err
}

func newTab(t *testing.T) *tab {
	t.Helper()
	// Ubuntu's AppArmor lets Chrome's package start its sandbox, but not a Chromium from an archive. GitHub's runners have both.
	program, err := exec.LookPath("google-chrome")
	if err != nil {
		program, err = exec.LookPath("chromium")
	}
	if err != nil {
		t.Skipf("this test needs a browser: %v", err)
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	command := process.Command(ctx, program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "--no-first-run",
		"--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync")
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox") // It will not start as root otherwise.
	}
	itsInput, commands, err := os.Pipe()
	must(t, err)
	answers, itsOutput, err := os.Pipe()
	must(t, err)
	command.ExtraFiles = []*os.File{itsInput, itsOutput}
	var complaints strings.Builder
	command.Stderr = &complaints
	must(t, command.Start())
	must(t, itsInput.Close())
	must(t, itsOutput.Close())
	t.Cleanup(func() {
		stop()
		_ = command.Wait() // It was killed.
		if t.Failed() {
			t.Logf("%s said:\n%s", program, process.LastLines(complaints.String(), 40))
		}
	})
	page := &tab{ctx: ctx, client: cdp.New().Start(pipes{bufio.NewReader(answers), commands})}
	go func() {
		for range page.client.Event() { // An unread event blocks the client.
		}
	}()
	var target struct{ TargetID, SessionID string }
	page.call(t, "Target.createTarget", params{"url": "about:blank"}, &target)
	page.call(t, "Target.attachToTarget", params{"targetId": target.TargetID, "flatten": true}, &target)
	page.session = target.SessionID
	page.call(t, "Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
	return page
}

type params map[string]any

func (p *tab) call(t *testing.T, method string, with params, answer any) {
	t.Helper()
	raw, err := p.client.Call(p.ctx, p.session, method, with)
	if must(t, err); answer != nil {
		must(t, json.Unmarshal(raw, answer))
	}
}

// eval returns the value of a JavaScript expression once the page has been drawn.
func eval[T any](t *testing.T, p *tab, expression string) T {
	t.Helper()
	var answer struct {
		Result           struct{ Value T }
		ExceptionDetails json.RawMessage
	}
	drawn := "new Promise(requestAnimationFrame).then(async () => (" + expression + "))"
	p.call(t, "Runtime.evaluate", params{"expression": drawn, "returnByValue": true, "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		t.Fatalf("%s: %s", expression, answer.ExceptionDetails)
	}
	return answer.Result.Value
}

// open loads the page anew, as a colleague who is sent the link would.
func (p *tab) open(t *testing.T, url string) {
	t.Helper()
	for _, each := range []string{"about:blank", url} {
		p.call(t, "Page.navigate", params{"url": each}, nil)
		eval[any](t, p, `document.readyState == "complete" || await new Promise(loaded => addEventListener("load", () => loaded(true)))`)
	}
}

func (p *tab) press(t *testing.T, key string) {
	t.Helper()
	code := map[string]int{"Tab": 9, "Enter": 13}[key]
	for _, event := range []string{"keyDown", "keyUp"} {
		p.call(t, "Input.dispatchKeyEvent", params{"type": event, "key": key, "windowsVirtualKeyCode": code, "text": string(rune(code))}, nil)
	}
}

func (p *tab) emulate(t *testing.T, width int, scheme string) {
	t.Helper()
	p.call(t, "Emulation.setDeviceMetricsOverride", params{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false}, nil)
	p.call(t, "Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}
