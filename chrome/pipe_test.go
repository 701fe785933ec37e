package chrome

import "testing"

func TestAPauseLosesNothingButTheBodysTextAndItsExcess(t *testing.T) {
	const head = `{"method":"Fetch.requestPaused","params":{"request":{"url":"http://a.test/{[","headers":{"postData":"a\\","bytes":"b\""},`
	const whole = head + `"postData":"\"}]\\\\\u0000\\","postDataEntries":[{"bytes":"AAAA"},{},{"bytes":"BBBBCCCC"},{"bytes":"DDDD"}]},"frameId":"F"}}`
	const want = head + `"postData":"","postDataEntries":[{"bytes":"AAAA"},{},{"bytes":"BBBB"},{"bytes":""}]},"frameId":"F"}}`
	for cut := range len(whole) {
		trimmed := trimmer{room: 8}
		trimmed.add([]byte(whole[:cut]))
		if trimmed.add([]byte(whole[cut:])); string(trimmed.kept) != want {
			t.Fatalf("split at %d, it becomes %s", cut, trimmed.kept)
		}
	}
}

func TestAHugeBodyIsCutAndNeverTakenForWhole(t *testing.T) {
	gate, held := holdingGate()
	r := newRigWith(t, Settings{}, gate).show(`<button onclick="fetch('/write', {method: 'POST', body: 'x'.repeat(37 << 20)})">Send</button>`)
	step := r.beginClick("Send")
	w := arrival(t, "the write", held)
	if !w.Incomplete || len(w.Body) != 36<<20 {
		t.Errorf("it has %d bytes; incomplete: %t", len(w.Body), w.Incomplete)
	}
	w.refuse()
	r.await(step)
}
