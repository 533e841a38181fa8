package lsp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"helm-tweak/model"
)

// maxMessage leaves room for the largest values file with all its escapes.
const maxMessage = 4 * model.MaxFileSize

// A stream reads messages. The library's ends at the first that is malformed, and
// takes any length at its word; this one answers with an error, and goes on.
type stream struct {
	jsonrpc2.Stream // for writing
	in              *bufio.Reader
}

func newStream(in io.Reader, out io.Writer) *stream {
	return &stream{jsonrpc2.NewStream(writeOnly{out}), bufio.NewReader(in)}
}

type writeOnly struct{ io.Writer }

func (writeOnly) Read([]byte) (int, error) { return 0, io.EOF }
func (writeOnly) Close() error             { return nil }

// Read implements jsonrpc2.Stream.
func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := s.readBody()
		if err == nil {
			var message jsonrpc2.Message
			if message, err = jsonrpc2.DecodeMessage(body); err == nil {
				return message, int64(len(body)), nil
			}
			if _, isAnswer := errors.AsType[*jsonrpc2.Error](err); !isAnswer {
				err = jsonrpc2.ErrInvalidRequest
			}
		}
		if _, isAnswer := errors.AsType[*jsonrpc2.Error](err); !isAnswer {
			return nil, 0, err
		}
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err)); err != nil {
			return nil, 0, err
		}
	}
}

// contentLength may follow the body of a message whose own header was wrong.
var contentLength = regexp.MustCompile(`(?i)content-length: *(\d{1,18})\s*$`)

func (s *stream) readBody() ([]byte, error) {
	length, lines := int64(-1), 0
	for ; ; lines++ {
		line, err := s.readLineEnd()
		if err != nil {
			return nil, err
		}
		if m := contentLength.FindStringSubmatch(line); m != nil {
			length, _ = strconv.ParseInt(m[1], 10, 64) // it has few enough digits
		} else if (line == "\r\n" || line == "\n") && lines > 0 {
			break
		}
	}
	switch {
	case length < 0:
		return nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the message has no Content-Length")
	case length > maxMessage:
		if _, err := io.CopyN(io.Discard, s.in, length); err != nil {
			return nil, err
		}
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, fmt.Sprintf("the message is larger than %d MiB", maxMessage>>20))
	}
	body := make([]byte, length)
	_, err := io.ReadFull(s.in, body)
	return body, err
}

// readLineEnd returns a line or, of one that is too long for a header, its end.
func (s *stream) readLineEnd() (string, error) {
	for earlier := ""; ; {
		part, err := s.in.ReadSlice('\n')
		if !errors.Is(err, bufio.ErrBufferFull) {
			return earlier + string(part), err
		}
		earlier = string(part)
	}
}

// codec is the protocol's, which knows its unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
