package weburl

import "testing"

func TestParseCompletesAnAddressOrRefusesIt(t *testing.T) {
	for given, want := range map[string]string{
		"shop.test": "https://shop.test/", " shop.test:8443/a?b ": "https://shop.test:8443/a?b", "localhost:8080": "http://localhost:8080/",
		"127.0.0.1:80/?to=http://x": "http://127.0.0.1:80/?to=http://x", "[::1]:80": "http://[::1]:80/", "HTTP://shop.test": "http://shop.test/",
		"": "", "two words": "", "http://a b": "", "http://shop.test:x": "", "://shop.test": "", "http://": "", "shop.test:99999": "",
		"shop.test:0": "", "javascript:alert(1)": "", "ftp://shop.test": "", "https://ada:pw@shop.test": "", "/path": "",
	} {
		if got, err := Parse(given); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q gave %v, %v; want %q", given, got, err, want)
		}
	}
}
