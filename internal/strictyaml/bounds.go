package strictyaml

import "go.yaml.in/yaml/v3"

// MaxSize is the largest file that Load reads.
const MaxSize = 2 << 20

const (
	maxDepth  = 100
	maxValues = 1_000_000
)

// checkBounds refuses a document that is too deep, or that its aliases make too large or endless.
func (n Node) checkBounds() error {
	values := 0
	var walk func(node *yaml.Node, depth int) error
	walk = func(node *yaml.Node, depth int) error {
		here := Node{file: n.file, yaml: node}
		if values++; values > maxValues {
			return here.Errorf("with its aliases the file has more than %d values, which is the limit; split it", maxValues)
		}
		if depth > maxDepth {
			return here.Errorf("this is nested more than %d levels deep, which is the limit; flatten it", maxDepth)
		}
		for _, child := range n.child("", node).yaml.Content {
			if err := walk(child, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return walk(n.yaml, 0)
}
