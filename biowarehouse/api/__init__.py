"""The methods of `Warehouse`, grouped by task. Their examples run in the tests, on the demo's warehouse."""
