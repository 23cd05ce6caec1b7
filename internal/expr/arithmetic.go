package expr

import (
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

var arithmetic = map[string]func(a, b ref.Val) ref.Val{
	operators.Add:      operator(traits.Adder.Add),
	operators.Subtract: operator(traits.Subtractor.Subtract),
	operators.Multiply: operator(traits.Multiplier.Multiply),
	operators.Divide:   operator(traits.Divider.Divide),
}

// mixedNumbers lets a whole number meet a fraction. CEL does not, but in JSON
// one field may be 10 today and 9.5 tomorrow.
func mixedNumbers(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, ok := node.(interpreter.InterpretableCall)
	if !ok || arithmetic[call.Function()] == nil || call.OverloadID() == overloads.AddList {
		return node, nil
	}
	apply := arithmetic[call.Function()]
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
		return apply(widened(args[0], args[1]), widened(args[1], args[0]))
	}), nil
}

func widened(n, other ref.Val) ref.Val {
	if whole, ok := n.(types.Int); ok && other.Type() == types.DoubleType {
		return types.Double(whole)
	}
	return n
}

func operator[T any](method func(T, ref.Val) ref.Val) func(a, b ref.Val) ref.Val {
	return func(a, b ref.Val) ref.Val {
		if operand, ok := a.(T); ok {
			return method(operand, b)
		}
		return types.NoSuchOverloadErr()
	}
}
