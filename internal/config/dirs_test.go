package config

import (
	"path/filepath"
	"testing"
)

func TestPathsAsPiTakesThem(t *testing.T) {
	for _, c := range []struct {
		windows     bool
		given, want string
	}{
		{false, "file:///srv/my%20sessions", filepath.FromSlash("/srv/my sessions")},
		{false, "/c/sessions", "/c/sessions"},
		{true, "/c/Users/me", `C:\Users\me`},
		{true, "/mnt/d/s", `D:\s`},
		{true, "/cygdrive/e", `E:\`},
		{true, "/srv/s", "/srv/s"},
		{true, "file:///C:/s", filepath.FromSlash("C:/s")},
		{true, "file://server/share", filepath.FromSlash("//server/share")},
	} {
		if got := expand(c.given, c.windows); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
