"""The former name of `InputStyle`."""

from .style import InputStyle

Habits = InputStyle
