package syncserver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/syncapi"
)

// receive reads the request's body.
func (r route) receive(w http.ResponseWriter, request *http.Request) ([]byte, error) {
	pace := startPace(http.NewResponseController(w).SetReadDeadline)
	body, err := readDeclared(pacedReader{http.MaxBytesReader(w, request.Body, r.spec.MaxBody()), pace}, request.ContentLength)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch kind := request.Header.Get("Content-Type"); {
	case tooLarge:
		return nil, syncapi.TooLarge(r.spec.MaxBody())
	case err != nil:
		return nil, errBodyLost
	case len(body) == 0:
		return nil, fault.New(code.Validation, "request body is required")
	case kind != "" && kind != syncapi.Attached && !strings.Contains(kind, "json"):
		return nil, fault.New(code.Validation, "body: the content type must be %s", syncapi.JSON)
	}
	return body, nil
}

// firstBytes is how much of a body must arrive before memory is set aside for the rest.
const firstBytes = 256 << 10

// readDeclared reads all of a body that claims this size, or -1 if it names none.
func readDeclared(from io.Reader, size int64) ([]byte, error) {
	body := bytes.NewBuffer(make([]byte, 0, min(size, firstBytes)+bytes.MinRead))
	if got, err := body.ReadFrom(io.LimitReader(from, firstBytes)); err != nil || got < firstBytes {
		return body.Bytes(), err
	}
	body = bytes.NewBuffer(append(make([]byte, 0, size+bytes.MinRead), body.Bytes()...))
	_, err := body.ReadFrom(from)
	return body.Bytes(), err
}

// decode checks a body against the schema and fills into. No error repeats the body.
func (r route) decode(body syncapi.Body, into any) error {
	if err := syncapi.CheckTokens(body.JSON); err != nil {
		return err
	}
	if !r.spec.Bulk {
		if err := r.validate(body.JSON); err != nil {
			return err
		}
	}
	return malformed(body.Decode(into))
}

func (r route) validate(body []byte) error {
	var parsed any
	if err := syncapi.Decode(body, &parsed); err != nil {
		return malformed(err)
	}
	path := huma.NewPathBuffer(nil, 0)
	path.Push("body")
	var found huma.ValidateResult
	huma.Validate(r.description.Components.Schemas, r.schema, path, huma.ModeWriteToServer, parsed, &found)
	var reasons []string
	for _, err := range found.Errors[:min(len(found.Errors), 10)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			reasons = append(reasons, fmt.Sprintf("%.100s: %.200s", detail.Location, detail.Message))
		}
	}
	if len(found.Errors) > 0 {
		return fault.New(code.Validation, "%s", strings.Join(slices.Compact(reasons), "; "))
	}
	return nil
}

func malformed(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(code.Validation, "body: %.200s", err)
}

// writeResult attaches a result's large field for a client that asks. Writing fails only if the client has gone.
func writeResult(w http.ResponseWriter, request *http.Request, result any) {
	own := reflect.New(reflect.TypeOf(result))
	attacher, attaches := own.Interface().(api.Attacher)
	if !attaches || !strings.Contains(request.Header.Get("Accept"), syncapi.Attached) {
		writeJSON(w, http.StatusOK, result)
		return
	}
	own.Elem().Set(reflect.ValueOf(result))
	attachment := attacher.Detach()
	var line bytes.Buffer
	_ = syncapi.EncodeReply(&line, attacher)
	body := syncapi.Body{JSON: line.Bytes(), Attachment: attachment}
	pieces, size := body.Pieces()
	w.Header().Set("Content-Type", body.Type())
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	for _, piece := range pieces {
		_, _ = w.Write(piece)
	}
}
