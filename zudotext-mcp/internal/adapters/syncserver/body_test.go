package syncserver

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

func TestABodyIsReadWholeWithOrWithoutALength(t *testing.T) {
	for _, size := range []int64{0, 1, firstBytes - 1, firstBytes, firstBytes + 1, 3 * firstBytes} {
		want := must(io.ReadAll(io.LimitReader(rand.NewChaCha8([32]byte{}), size)))
		for _, declared := range []int64{size, -1} {
			if got, err := readDeclared(bytes.NewReader(want), declared); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%d bytes declared as %d: read %d, %v", size, declared, len(got), err)
			}
		}
	}
}

func TestDeclaringALargeBodySetsLittleMemoryAside(t *testing.T) {
	got, err := readDeclared(iotest.TimeoutReader(strings.NewReader("{")), 32<<20)
	if !errors.Is(err, iotest.ErrTimeout) || cap(got) > 2*firstBytes {
		t.Errorf("%d bytes were set aside: %v", cap(got), err)
	}
}
