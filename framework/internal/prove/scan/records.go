package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// fields reads a message's parts. Past the end it gives zeros, and says so in short, which all its parts share.
type fields struct {
	rest  []byte
	short *bool
}

func fieldsOf(content []byte) *fields { return &fields{content, new(bool)} }

func (f *fields) take(size int) []byte {
	if size > len(f.rest) {
		f.rest, *f.short = nil, true
		return nil
	}
	taken := f.rest[:size]
	f.rest = f.rest[size:]
	return taken
}

func (f *fields) number(size int) (number int) {
	for _, digit := range f.take(size) {
		number = number<<8 | int(digit)
	}
	return number
}

// sized reads a part that starts with its length.
func (f *fields) sized(lengthBytes int) *fields {
	return &fields{f.take(f.number(lengthBytes)), f.short}
}

// alert is a server's refusal.
type alert byte

const (
	closeNotify   alert = 0
	internalError alert = 80
)

func (alert) Error() string { return "it refused with an alert" }

// mostBytes is far above any real server's first flight.
const mostBytes = 256 << 10

// records reads handshake messages, however records split or join them.
type records struct {
	from    *bufio.Reader
	pending []byte
	// decrypt is set once TLS 1.3 has keys.
	decrypt func(record []byte) []byte
}

func recordsOf(connection io.Reader) *records {
	return &records{from: bufio.NewReader(io.LimitReader(connection, mostBytes))}
}

// foreign returns the start of an answer that is not a TLS server's.
func (r *records) foreign() ([]byte, error) {
	first, err := r.from.Peek(1)
	if err != nil {
		return nil, plainly(err)
	}
	if first[0] == alertRecord {
		return nil, nil
	}
	if first[0] == handshakeRecord {
		if start, err := r.from.Peek(6); err != nil || start[5] == serverHello {
			return nil, cutShort(err)
		}
	}
	start, _ := r.from.Peek(r.from.Buffered())
	return start, errMalformed
}

// cutShort keeps an answer that ends halfway from looking like a refusal.
func cutShort(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF):
		return errMalformed
	default:
		return plainly(err)
	}
}

// next returns one message, with its type and length.
func (r *records) next() ([]byte, error) {
	for {
		message := fieldsOf(r.pending)
		message.take(1)
		message.sized(3)
		if !*message.short {
			whole := r.pending[:len(r.pending)-len(message.rest)]
			r.pending = message.rest
			return whole, nil
		}
		if err := r.read(); err != nil {
			return nil, err
		}
	}
}

func (r *records) read() error {
	const major, largest, warning = 3, 1<<14 + 256, 1
	header := make([]byte, 5)
	if _, err := io.ReadFull(r.from, header); err != nil {
		return cutShort(err)
	}
	kind, size := header[0], fieldsOf(header[3:]).number(2)
	if header[1] != major || size > largest {
		return errMalformed
	}
	content := make([]byte, size)
	if _, err := io.ReadFull(r.from, content); err != nil {
		return cutShort(err)
	}
	if kind == encryptedRecord && r.decrypt != nil {
		if content = bytes.TrimRight(r.decrypt(content), "\x00"); len(content) == 0 {
			return errMalformed
		}
		kind, content = content[len(content)-1], content[:len(content)-1]
	}
	switch {
	case kind == handshakeRecord:
		r.pending = append(r.pending, content...)
	case kind == changeCipherRecord:
	case kind != alertRecord || len(content) < 2:
		return errMalformed
	case alert(content[1]) == closeNotify:
		return errEnded
	case content[0] != warning:
		return alert(content[1])
	}
	return nil
}
