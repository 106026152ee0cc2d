"""From parsed text to an `Expression`: names, calls, types and the subset of Python allowed."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import cast

from cpmine.errors import QueryError, quoted, unknown
from cpmine.languages import LANGUAGES
from cpmine.parsing.definitions import SORTED_PROPERTY, Definition, built_in_definitions
from cpmine.parsing.scopes import Argument, Scope
from cpmine.parsing.singles import only_element, with_singles_bound
from cpmine.parsing.source import Source, parse_expression
from cpmine.query.document import Node
from cpmine.query.evaluate import constant_value
from cpmine.query.expressions import (
    TRUE,
    Aggregate,
    Attribute,
    Claim,
    Constant,
    Element,
    Expression,
    Listing,
    Operation,
    Primitive,
    apply,
    is_condition,
    number,
    ordered_element,
    size_of,
    speaks_of_pattern,
    walk,
)
from cpmine.query.values import Value, as_whole, parse_number
from cpmine.query.vocabulary import Language, SetInfo, set_of_column

MOST_TERMS = 20_000
DEEPEST_EXPRESSION = 120

AGGREGATES = ("len", "count", "distinct", "sum", "min", "max", "avg", "var", "any", "all")
FUNCTIONS = {"abs": 1, "sqrt": 1, "log": 1, "missing": 1, "startswith": 2}
_CONSTANTS = {"true": Constant(True), "false": Constant(False), "inf": Constant(float("inf"))}


class Resolver:
    def __init__(
        self,
        language: Language,
        definitions: Mapping[str, Definition],
        params: Mapping[str, Constant],
    ) -> None:
        self.used_params: set[str] = set()
        self.expanded: set[str] = set()
        self.hidden_attributes: list[Attribute] = []
        """Names of params and definitions that stand where a column could."""
        self._language, self._definitions, self._params = language, definitions, params
        self._built_ins = built_in_definitions(language.name)
        self._names = {*params, *definitions, *self._built_ins, *language.names}
        self._terms = self._depth = self._generators = 0

    def condition(self, source: Source, row: Element | None = None) -> Expression:
        scope = replace(self._start(source), row=row)
        # Stored digests spell this depth as a truth, so it has to stay one.
        self._generators = row is not None
        return with_singles_bound(self._condition(source.tree, scope))

    def measure(self, source: Source) -> Expression:
        return with_singles_bound(self._number(source.tree, self._start(source)))

    def constant(self, node: Node) -> Value:
        return constant_value(self.measure(parse_expression(node)))

    def meaning(self, definition: Definition) -> Expression:
        """What a definition without parameters stands for."""
        return self._expand(definition, definition.body.tree, [], self._start(definition.body))

    def anything(self, source: Source) -> Expression:
        return self._resolve(source.tree, self._start(source))

    def column(self, source: Source) -> Expression:
        shown = self.anything(source)
        return shown if isinstance(shown, Listing) else self.measure(source)

    def text_of_param(self, text: str) -> str:
        """The text that a param holds, if this is the name of one; else the text itself."""
        if text not in self._params or not isinstance(value := self._params[text].value, str):
            return text
        self.used_params.add(text)
        return value

    def knows(self, name: str) -> bool:
        return name in self._names

    def measures_named(self, source: Source) -> list[str]:
        """The measures without parameters that an expression mentions, from left to right."""
        names = [part for part in ast.walk(source.tree) if isinstance(part, ast.Name)]
        variables = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        found = []
        for name in sorted(names, key=lambda name: name.col_offset):
            definition = self._definition(name.id, Scope(source))
            if name.id in variables or name.id in self._params:
                continue
            if not definition.parameters if definition else name.id in self._language.measures:
                meaning = self.anything(replace(source, tree=name))
                if speaks_of_pattern(with_singles_bound(meaning)) and not is_condition(meaning):
                    found.append(name.id)
        return found

    def _start(self, source: Source) -> Scope:
        self._terms = self._generators = 0
        return Scope(source)

    def _resolve(self, tree: ast.expr, scope: Scope) -> Expression:
        self._terms += 1
        if self._terms > MOST_TERMS:
            raise scope.error(f"this expands to over {MOST_TERMS:,} terms.", tree)
        if self._depth >= DEEPEST_EXPRESSION:
            raise scope.error(f"this is nested over {DEEPEST_EXPRESSION} deep.", tree)
        self._depth += 1
        try:
            return self._translate(tree, scope)
        finally:
            self._depth -= 1

    def _translate(self, tree: ast.expr, scope: Scope) -> Expression:
        match tree:
            case ast.Constant():
                return Constant(scope.source.literal(tree))
            case ast.Name():
                return self._name(tree, scope)
            case ast.Attribute(ast.Name("last")) if "last" not in scope.names:
                order = self._order(tree, scope)
                element = ordered_element(self._language.member_set or "")
                return apply("last", Attribute(element, tree.attr, scope.locate(tree)), order)
            case ast.Attribute():
                element = self._element(tree.value, scope)
                return Attribute(element, tree.attr, scope.locate(tree))
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return Constant(tuple(self._constant(item, scope).value for item in items))
            case ast.UnaryOp(ast.Not(), operand):
                return apply("not", self._condition(operand, scope))
            case ast.UnaryOp(ast.USub(), operand):
                return _negative(self._number(operand, scope))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._number(operand, scope)
            case ast.BoolOp(operator, operands):
                conditions = (self._condition(operand, scope) for operand in operands)
                return apply("and" if isinstance(operator, ast.And) else "or", *conditions)
            case ast.BinOp():
                return self._arithmetic(tree, scope)
            case ast.Compare(first, operators, others):
                links = zip([first, *others], operators, others, strict=False)
                tests = [self._compare(*link, scope) for link in links]
                return tests[0] if len(tests) == 1 else apply("and", *tests)
            case ast.IfExp(test, then, otherwise):
                branch = self._value if self._generators else self._number
                branches = branch(then, scope), branch(otherwise, scope)
                return apply("if", self._condition(test, scope), *branches)
            case ast.Call():
                return self._call(tree, scope)
            case ast.GeneratorExp() | ast.ListComp():
                raise scope.error(f"a generator goes inside {', '.join(AGGREGATES)}.", tree)
        raise scope.error("this is not part of the expression language.", tree)

    def _value(self, tree: ast.expr, scope: Scope) -> Expression:
        match expression := self._resolve(tree, scope):
            case Listing(name) if element := self._only_element(expression):
                return Attribute(element, self._language.sets[name].key, scope.locate(tree))
            case Listing(name) if name in self._language.sets:
                cause = f"{name} is a set. Use len({name}), a generator, or `'name' in {name}`."
            case Listing(name) if self._set_info(name):
                name = ast.unparse(tree)
                cause = unknown("measure", name, self._known_names(scope))
                cause += f" If it is a column, it is a set: use len({name}) or a generator."
            case Listing(name):
                cause = f"{name} can only be a column of `show`."
            case Element(set_name):
                key = info.key if (info := self._set_info(set_name)) else "name"
                cause = f"this is an element. Name an attribute, as in {ast.unparse(tree)}.{key}."
            case Constant(value) if not isinstance(value, Fraction | float | bool | str):
                cause = "a single number, text or condition is needed here."
            case _:
                return expression
        raise scope.error(cause, tree)

    def _number(self, tree: ast.expr, scope: Scope) -> Expression:
        match expression := self._value(tree, scope):
            case Constant(str(text)):
                if (value := parse_number(text)) is None:
                    raise scope.error(f"a number is needed here, not {quoted(text)}.", tree)
                return Constant(value)
        return expression

    def _condition(self, tree: ast.expr, scope: Scope) -> Expression:
        expression = self._value(tree, scope)
        if not is_condition(expression) and not isinstance(expression, Attribute):
            example = f"{scope.source.segment(tree)} >= 1"
            raise scope.error(f"a condition is needed here, such as {example}.", tree)
        return expression if is_condition(expression) else apply("and", expression)

    def _constant(self, tree: ast.expr, scope: Scope) -> Constant:
        if not isinstance(expression := self._value(tree, scope), Constant):
            raise scope.error("a list holds only numbers, text and params.", tree)
        return expression

    def _element(self, tree: ast.expr, scope: Scope) -> Element:
        named = self._resolve(tree, scope)
        if not isinstance(element := self._only_element(named) or named, Element):
            cause = "an element is needed here: the x of a generator such as `for x in cover`."
            raise scope.error(cause, tree)
        return element

    def _known_names(self, scope: Scope) -> set[str]:
        return {*scope.names, *self._names}

    def _set_info(self, name: str) -> SetInfo | None:
        return self._language.sets.get(name, self._language.column_set)

    def _only_element(self, expression: Expression) -> Element | None:
        info = isinstance(expression, Listing) and self._language.sets.get(expression.name)
        return only_element(cast(Listing, expression).name) if info and info.is_single else None

    def _definition(self, name: str, scope: Scope) -> Definition | None:
        users = None if scope.built_in else self._definitions.get(name)
        return users or self._built_ins.get(name)

    def _name(self, tree: ast.Name, scope: Scope) -> Expression:
        name, language = tree.id, self._language
        if local := scope.names.get(name):
            if isinstance(local, Element):
                return local
            row, order = local.scope.row or scope.row, local.scope.order or scope.order
            return self._resolve(local.tree, replace(local.scope, row=row, order=order))
        if scope.row and not scope.built_in and name in (*self._params, *self._definitions):
            self.hidden_attributes.append(Attribute(scope.row, name, scope.locate(tree)))
        if name in self._params and not scope.built_in:
            self.used_params.add(name)
            return self._params[name]
        if name in language.plug_ins and not (
            scope.built_in or scope.row or name in self._definitions
        ):
            return Primitive(f"{name}()", language.plug_ins[name], None, scope.locate(tree))
        definition = self._definition(name, scope)
        if definition and not (scope.row and definition.built_in):
            return self._expand(definition, tree, [], scope)
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if scope.row and name != "dataset":
            return Attribute(scope.row, name, scope.locate(tree))
        if name in language.sets or name in language.listings:
            return Listing(name)
        if name in language.primitives:
            return self._primitive(tree, name, [], scope)
        if language.column_set:
            return Listing(set_of_column(name))
        cause = unknown("measure", name, self._known_names(scope))
        if name == "time":
            cause = "patterns have no time to test. Choose snapshots with `where` in `data`."
        elif name == "p_value":
            cause = "after a `significant` step, p_value can stand alone in `show` or after `by`."
        elif others := [each for each in LANGUAGES if name in built_in_definitions(each)]:
            cause = f"{name} is not for `find: {language.name}`, but for {' and '.join(others)}."
        elif "Did you mean" not in cause:
            cause += (
                f' Text goes in quotes, "{name}"; a column is read in a generator, as x.{name}.'
            )
        raise scope.error(cause, tree)

    def _expand(
        self, definition: Definition, tree: ast.expr, arguments: list[ast.expr], scope: Scope
    ) -> Expression:
        if len(arguments) != len(definition.parameters):
            raise scope.error(f"this must be written as {definition.signature}.", tree)
        if not definition.is_for(self._language.name):
            raise scope.error(f"{definition.name} is not for {self._language.name}.", tree)
        if definition in scope.callers:
            circle = " -> ".join(each.name for each in (*scope.callers, definition))
            raise scope.error(f"{definition.name} is defined by itself: {circle}.", tree)
        given = (Argument(argument, scope) for argument in arguments)
        names = dict(zip(definition.parameters, given, strict=True))
        self.expanded.add(definition.name)
        callers = (*scope.callers, definition)
        row = None if names else scope.row
        inner = Scope(definition.body, names, callers, scope.locate(tree), row, scope.order)
        if definition.order or definition.property_name:
            return self._expand_declared(definition, tree, inner, scope)
        return self._resolve(definition.body.tree, inner)

    def _expand_declared(
        self, definition: Definition, tree: ast.expr, inner: Scope, caller: Scope
    ) -> Expression:
        if (member_set := self._language.member_set) is None:
            cause = "`order` and `property` are only for patterns that are sets."
            raise caller.error(cause, tree)
        if key := definition.order:
            order = self._value(
                key.tree, replace(inner, source=key, row=ordered_element(member_set))
            )
            reads = [each for each in walk(order) if not isinstance(each, Constant | Operation)]
            if not reads or not all(isinstance(each, Attribute) for each in reads):
                raise key.error(
                    "an order reads attributes of one element, as in -support.", key.tree
                )
            inner = replace(inner, order=order)
        if definition.property_name is None:
            return self._resolve(definition.body.tree, inner)
        condition = self._condition(definition.body.tree, inner)
        if definition.property_name == SORTED_PROPERTY:
            return apply("every_prefix", condition, self._order(tree, inner))
        # A built-in claim is a theorem only for arguments that are the same for every pattern.
        given = (each for each in inner.names.values() if isinstance(each, Argument))
        if definition.built_in and any(
            speaks_of_pattern(self._resolve(g.tree, g.scope)) for g in given
        ):
            return condition
        claim = Claim(definition.name, definition.trust, definition.built_in)
        return apply("claim", condition, Constant(claim))

    def _order(self, tree: ast.expr, scope: Scope) -> Expression:
        if scope.order is None:
            raise scope.error("`last` and `prefix` belong in a definition with an `order`.", tree)
        return scope.order

    def _primitive(
        self, tree: ast.expr, name: str, arguments: list[ast.expr], scope: Scope
    ) -> Primitive:
        info, argument = self._language.primitives[name], None
        if len(arguments) != (info.read_argument is not None):
            raise scope.error(f"this must be written as {info.signature(name)}.", tree)
        place = scope.locate(arguments[0] if arguments else tree)
        if info.read_argument:
            if not isinstance(given := self._resolve(arguments[0], scope), Constant):
                raise QueryError(f"{name} takes a constant.", place)
            argument = info.read_argument(given.value, place)
        return Primitive(name, info, argument, place)

    def _arithmetic(self, tree: ast.BinOp, scope: Scope) -> Expression:
        left, right = self._number(tree.left, scope), self._number(tree.right, scope)
        match tree.op:
            case ast.Add():
                return apply("+", left, right)
            case ast.Sub():
                return apply("+", left, _negative(right))
            case ast.Mult():
                return apply("*", left, right)
            case ast.Div():
                return apply("/", left, right)
            case ast.Pow():
                return apply("**", left, right)
            case ast.FloorDiv():
                return apply("floor", apply("/", left, right))
            case ast.Mod():
                self._terms += sum(1 for side in (left, right) for _ in walk(side))
                whole = apply("*", right, apply("floor", apply("/", left, right)))
                return apply("+", left, _negative(whole))
        raise scope.error("write and, or, not for logic, and ** for a power.", tree)

    def _compare(
        self, left: ast.expr, operator: ast.cmpop, right: ast.expr, scope: Scope
    ) -> Expression:
        if isinstance(operator, ast.In | ast.NotIn):
            return self._membership(left, right, isinstance(operator, ast.NotIn), scope)
        sides = [self._value(left, scope), self._value(right, scope)]
        if not all(map(_may_be_text, sides)):
            sides = [
                self._as_number(*pair, scope) for pair in zip(sides, (left, right), strict=True)
            ]
        for counted, share in (sides, sides[::-1]):
            is_support = counted == size_of("cover")
            if is_support and isinstance(share, Constant) and 0 < share.value < 1:
                raise scope.error("support counts records. For a share, write frequency.", left)
        match operator:
            case ast.Eq() | ast.NotEq():
                return apply("==" if isinstance(operator, ast.Eq) else "!=", *sides)
            case ast.Gt() | ast.GtE():
                return apply(">" if isinstance(operator, ast.Gt) else ">=", *sides)
            case ast.Lt() | ast.LtE():
                return apply(">" if isinstance(operator, ast.Lt) else ">=", *reversed(sides))
        raise scope.error("write == or != to compare, and missing(...) for no value.", right)

    def _as_number(self, expression: Expression, tree: ast.expr, scope: Scope) -> Expression:
        return self._number(tree, scope) if isinstance(expression, Constant) else expression

    def _membership(
        self, left: ast.expr, right: ast.expr, negated: bool, scope: Scope
    ) -> Expression:
        match self._resolve(right, scope):
            case Constant(tuple()) as choices:
                value = self._value(left, scope)
                test = apply("in", value, choices)
                defined = apply("==", value, value)
                return apply("and", defined, apply("not", test)) if negated else test
            case Listing(name) if info := self._set_info(name):
                element = Element(name, self._generators)
                key = Attribute(element, info.key, scope.locate(right))
                found = Aggregate("any", element, apply("==", key, self._value(left, scope)), TRUE)
                return apply("not", found) if negated else found
        raise scope.error('`in` takes a list, such as ["C", "N"], or a set.', right)

    def _call(self, tree: ast.Call, scope: Scope) -> Expression:
        if tree.keywords:
            raise scope.error("arguments are given by position, without names.", tree)
        if isinstance(tree.func, ast.Attribute) and tree.func.attr == "startswith":
            return self._function(tree, "startswith", [tree.func.value, *tree.args], scope)
        if not isinstance(tree.func, ast.Name):
            raise scope.error("only a function or a definition can be called.", tree.func)
        name, arguments, language = tree.func.id, tree.args, self._language
        if isinstance(local := scope.names.get(name), Argument) and len(arguments) == 1:
            row = self._element(arguments[0], scope)
            return self._apply_to_element(local, row, arguments[0], scope)
        definition = self._definition(name, scope)
        if definition and (definition.parameters or name not in (*AGGREGATES, *FUNCTIONS)):
            return self._expand(definition, tree, arguments, scope)
        if name in language.primitives:
            return self._primitive(tree, name, arguments, scope)
        if f"{name}(k)" in language.listings:
            return Listing(name, self._how_many(tree, name, scope))
        if name in language.literals and len(arguments) == 1:
            text = self._resolve(arguments[0], scope)
            if not isinstance(text, Constant) or not isinstance(text.value, str):
                raise scope.error(f"{name} takes text in quotes.", arguments[0])
            return Constant(language.literals[name](text.value, scope.locate(arguments[0])))
        if name in ("min", "max") and len(arguments) > 1:
            return apply(name, *(self._number(argument, scope) for argument in arguments))
        if name == "prefix" and len(arguments) == 1:
            order = self._order(tree, scope)
            return apply("prefix", self._number(arguments[0], scope), order)
        if name in AGGREGATES:
            return self._aggregate(tree, name, scope)
        if name in FUNCTIONS:
            return self._function(tree, name, arguments, scope)
        definitions = {**self._built_ins, **self._definitions}.values()
        known = {*AGGREGATES, *FUNCTIONS, *language.primitives, *language.literals}
        known |= {each.name for each in definitions if each.parameters}
        raise scope.error(unknown("function", name, known), tree.func)

    def _how_many(self, tree: ast.Call, name: str, scope: Scope) -> int:
        count = constant_value(self._number(tree.args[0], scope)) if len(tree.args) == 1 else None
        if (whole := as_whole(count, 1)) is None:
            raise scope.error(f"{name} takes a whole number above 0, as in {name}(3).", tree)
        return whole

    def _apply_to_element(
        self, argument: Argument, row: Element, written: ast.expr, scope: Scope
    ) -> Expression:
        if isinstance(argument.tree, ast.Name):
            if isinstance(passed_on := argument.scope.names.get(argument.tree.id), Argument):
                return self._apply_to_element(passed_on, row, written, scope)
            definition = self._definition(argument.tree.id, argument.scope)
            if definition and len(definition.parameters) == 1:
                return self._expand(definition, written, [written], scope)
        return self._resolve(argument.tree, replace(argument.scope, row=row))

    def _function(
        self, tree: ast.Call, name: str, arguments: list[ast.expr], scope: Scope
    ) -> Expression:
        if name == "log" and len(arguments) == 2:
            return apply("/", *(apply("log", self._number(each, scope)) for each in arguments))
        if len(arguments) != FUNCTIONS[name]:
            raise scope.error(f"{name} takes {FUNCTIONS[name]} argument(s).", tree)
        operand = self._value if name in ("missing", "startswith") else self._number
        return apply(name, *(operand(argument, scope) for argument in arguments))

    def _aggregate(self, tree: ast.Call, name: str, scope: Scope) -> Expression:
        function = "count" if name == "len" else name
        match tree.args:
            case [ast.GeneratorExp(value, [loop]) | ast.ListComp(value, [loop])]:
                pass
            case [ast.Name() as whole] if function == "count":
                return Aggregate(function, self._iterate(whole, scope), TRUE, TRUE)
            case _:
                raise scope.error(f"{name} takes one generator: {name}(... for x in set).", tree)
        if not isinstance(loop.target, ast.Name):
            raise scope.error("a generator has one variable.", loop.target)
        element = self._iterate(loop.iter, scope)
        inner = replace(scope, names={**scope.names, loop.target.id: element})
        self._generators += 1
        tests = [self._condition(test, inner) for test in loop.ifs]
        if function == "count":
            if is_condition(self._resolve(value, inner)):
                cause = f"{name} counts every element. Write {name}(x for x in ... if condition)."
                raise scope.error(cause, value)
            term: Expression = TRUE
        elif function == "distinct":
            term = self._value(value, inner)
        else:
            term = (self._condition if function in ("any", "all") else self._number)(value, inner)
        self._generators -= 1
        return Aggregate(function, element, term, apply("and", *tests) if tests else TRUE)

    def _iterate(self, tree: ast.expr, scope: Scope) -> Element:
        sets = self._language.sets
        known = *scope.names, *self._definitions, *self._built_ins
        if isinstance(tree, ast.Name) and tree.id not in known and not self._set_info(tree.id):
            raise scope.error(unknown("set", tree.id, sets), tree)
        listing = self._resolve(tree, replace(scope, row=None))
        if not isinstance(listing, Listing) or not self._set_info(listing.name):
            hint = ", or a column that no param or definition hides" * bool(
                self._language.column_set
            )
            raise scope.error(f"a set is needed here: {', '.join(sets)}{hint}.", tree)
        return Element(listing.name, self._generators)


def _negative(expression: Expression) -> Expression:
    if isinstance(expression, Constant) and isinstance(expression.value, Fraction):
        return number(-expression.value)
    return apply("negative", expression)


def _may_be_text(expression: Expression) -> bool:
    if isinstance(expression, Operation) and expression.operator == "if":
        return any(map(_may_be_text, expression.operands[1:]))
    return isinstance(expression, Attribute | Constant)
