package grep

import (
	"bytes"
	"context"
	"iter"
)

// Texts is [Search] for files that are in memory, in UTF-8, each under its
// path. It searches all that it is given, whatever the query's Glob and Filter.
func Texts(ctx context.Context, texts iter.Seq2[string, []byte], q Query) (Result, error) {
	s, err := newSearch(q)
	if err != nil {
		return Result{}, err
	}
	searched := 0
	for path, text := range texts {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		if crlf := []byte("\r\n"); bytes.Contains(text, crlf) {
			text = bytes.ReplaceAll(text, crlf, crlf[1:])
		}
		searched++
		ex := &excerpt{search: s, File: File{Path: path}, size: len(path)}
		if ex.block(text, true); ex.matches > 0 {
			s.add(ex)
		}
	}
	res := s.result()
	res.Searched = searched
	return res, nil
}
