package handover

import (
	"context"
	"debug/elf"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// linker is the path of the dynamic linker. It does the work of ldd, which an image may lack.
type linker string

var (
	// partOfLibc matches the libraries that work only with their own linker. The new image's are used.
	partOfLibc = regexp.MustCompile(`^(ld-|lib(c|m|mvec|dl|pthread|rt|resolv|util|anl)\.|libnsl\.so\.1$)`)
	// listedLibrary captures a library's name and its path.
	listedLibrary = regexp.MustCompile(`(?m)^\s*([^\s/]+) => (/.*) \(0x`)
	glibcVersion  = regexp.MustCompile(`release version (\d+\.\d+)`)
)

func linkerOf(program string) (linker, error) {
	file, err := elf.Open(program)
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", program, err)
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, err := io.ReadAll(segment.Open())
			return linker(strings.TrimRight(string(path), "\x00")), err
		}
	}
	return "", fmt.Errorf("%s names no dynamic linker", program)
}

// librariesOf returns paths by name.
func (l linker) librariesOf(ctx context.Context, binary string) map[string]string {
	// An image may have a module without its libraries. That matters only if a database uses it, and shows then.
	listing, _ := output(ctx, string(l), "--list", binary)
	libraries := map[string]string{}
	for _, match := range listedLibrary.FindAllStringSubmatch(listing, -1) {
		libraries[match[1]] = match[2]
	}
	return libraries
}

// sortingVersions are those of the C library and of ICU, as the server uses them.
func (l linker) sortingVersions(ctx context.Context, server string) (libc, icu string, err error) {
	libraries := l.librariesOf(ctx, server)
	for name := range libraries {
		if version, isICU := strings.CutPrefix(name, "libicui18n.so."); isICU {
			icu = "ICU " + version
		}
	}
	if strings.Contains(string(l), "musl") {
		// All its versions sort by code point.
		return "musl", icu, nil
	}
	banner, _ := output(ctx, string(l), libraries["libc.so.6"])
	match := glibcVersion.FindStringSubmatch(banner)
	if match == nil {
		return "", "", fmt.Errorf("the C library of %s is neither glibc nor musl", server)
	}
	return "glibc " + match[1], icu, nil
}
