package snapshot

import (
	"fmt"
	"math"
)

// captionTokens is kept free for the line that opens a part or a list of matches.
const captionTokens = 50

// part divides lines into parts that each fit the budget, and returns one. If the lines are only a share of the
// page, the number of parts is an estimate.
func part(lines []line, share float64, number, budget int) []line {
	parts := divide(lines, budget-captionTokens)
	number = max(number, 1)
	total := fmt.Sprint(len(parts))
	if share > 0 {
		total = fmt.Sprint("about ", max(int(math.Ceil(float64(len(parts))/share)), number+1))
	}
	switch {
	case len(parts) == 0:
		return []line{remark("(There is nothing to read.)")}
	case number > len(parts):
		return []line{remark(fmt.Sprintf("(There is no part %d: the last is part %s.)", number, total))}
	case len(parts) == 1 && share == 0:
		return parts[0]
	case number == len(parts) && share == 0:
		return append([]line{remark(fmt.Sprintf("(part %d of %s, the last)", number, total))}, parts[number-1]...)
	}
	caption := fmt.Sprintf("(part %d of %s; `read` part %d for more)", number, total, number+1)
	return append([]line{remark(caption)}, parts[number-1]...)
}

// divide breaks between lines where it can, and repeats a table's header in each part that goes on with its rows.
func divide(lines []line, limit int) [][]line {
	var parts [][]line
	var current []line
	var header line
	room, source := limit, ""
	add := func(l line) {
		room -= l.tokens() + fenceCost(source, l.node.Source)
		current, source = append(current, l), l.node.Source
	}
	for _, l := range lines {
		if l.node.Kind == Header && l.tokens() < limit/4 {
			header = l
		} else if l.node.Kind != Row {
			header = line{}
		}
		for {
			head, tail := l.split(room - fenceCost(source, l.node.Source))
			fits := head.tokens()+fenceCost(source, l.node.Source) <= room
			if len(tail.spans) == 0 && fits && room > 0 && (head.equal(l) || room > limit/2) {
				add(head)
				break
			}
			if room > limit/2 {
				if add(head); len(tail.spans) == 0 {
					break
				}
				l = tail
			}
			parts, current, room, source = append(parts, current), nil, limit, ""
			if header.node != nil && l.node.Kind == Row && header.node.Source == "" {
				add(header)
			}
		}
	}
	if len(current) > 0 {
		parts = append(parts, current)
	}
	return parts
}

// equal reports whether a head is the whole of the line that it was split from.
func (l line) equal(whole line) bool {
	n := len(l.spans)
	return n == len(whole.spans) && (n == 0 || l.spans[n-1] == whole.spans[n-1])
}
