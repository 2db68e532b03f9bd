package sqlstore

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
)

// querier is a pool, a connection or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// args are a query's parameters, for $1, $2 and so on.
type args = []any

// rows runs queries and gives their errors codes.
type rows struct {
	querier querier
	dialect *dialect
}

// exec returns how many rows the statement changed.
func (r rows) exec(ctx context.Context, query string, values ...any) (int64, error) {
	result, err := r.querier.ExecContext(ctx, query, values...)
	if err != nil {
		return 0, r.dialect.explain(err)
	}
	changed, err := result.RowsAffected()
	return changed, r.dialect.explain(err)
}

// queryRows calls each for every row of the result.
func (r rows) queryRows(ctx context.Context, query string, values args, each func(*sql.Rows) error) error {
	result, err := r.querier.QueryContext(ctx, query, values...)
	if err != nil {
		return r.dialect.explain(err)
	}
	defer func() { _ = result.Close() }() // Err reports any failure
	for result.Next() {
		if err := each(result); err != nil {
			return misshapen(err)
		}
	}
	return r.dialect.explain(result.Err())
}

// queryRow scans the result's only row, if it has one.
func (r rows) queryRow(ctx context.Context, query string, values args, into ...any) (found bool, err error) {
	err = r.queryRows(ctx, query, values, func(row *sql.Rows) error {
		found = true
		return row.Scan(into...)
	})
	return found, err
}

// collect returns one T for each row of the result.
func collect[T any](ctx context.Context, r rows, query string, values args, scan func(*sql.Rows, *T) error) ([]T, error) {
	var all []T
	err := r.queryRows(ctx, query, values, func(row *sql.Rows) error {
		var zero T
		all = append(all, zero)
		return scan(row, &all[len(all)-1])
	})
	return all, err
}

func scanText(row *sql.Rows, text *string) error { return row.Scan(text) }

// batchSize is how many rows or keys go into one statement. Using one size, and 1, keeps the prepared statements few.
const batchSize = 32

// insert adds rows of width values each. The statement is head VALUES ... tail.
func (r rows) insert(ctx context.Context, head, tail string, width int, values args) error {
	for len(values) > 0 {
		count := 1
		if len(values) >= batchSize*width {
			count = batchSize
		}
		tuples := make([]string, count)
		for i := range tuples {
			tuples[i] = placeholders(1+i*width, width)
		}
		if _, err := r.exec(ctx, head+" VALUES "+strings.Join(tuples, ", ")+tail, values[:count*width]...); err != nil {
			return err
		}
		values = values[count*width:]
	}
	return nil
}

// queryIn runs a query that takes the workspace as $1 and ends in IN, over every one of positions.
func (r rows) queryIn(ctx context.Context, query string, workspace int64, positions []int64, each func(*sql.Rows) error) error {
	return inBatches(workspace, positions, func(list string, values args) error {
		return r.queryRows(ctx, query+list, values, each)
	})
}

// inBatches calls run with a list of placeholders from $2, and the workspace and some keys to fill them.
func inBatches[Key int64 | []byte](workspace int64, keys []Key, run func(list string, values args) error) error {
	width := batchSize
	if len(keys) == 1 {
		width = 1
	}
	list := placeholders(2, width)
	for batch := range slices.Chunk(keys, width) {
		values := append(make(args, 0, 1+width), workspace)
		for i := range width {
			values = append(values, batch[min(i, len(batch)-1)])
		}
		if err := run(list, values); err != nil {
			return err
		}
	}
	return nil
}

// placeholders returns "($first, ...)" with count parameters.
func placeholders(first, count int) string {
	list := []byte{'('}
	for i := range count {
		list = append(strconv.AppendInt(append(list, '$'), int64(first+i), 10), ',')
	}
	list[len(list)-1] = ')'
	return string(list)
}

// owned scans a binary column without the copy that a plain []byte gets: both drivers allocate each value afresh.
type owned []byte

func (o *owned) Scan(value any) error {
	// A value of another type, which only damage produces, is left empty and so fails authentication.
	*o, _ = value.([]byte)
	return nil
}
