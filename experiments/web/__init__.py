"""The browser's face of a `TableSession`, a score counter, and the HTTP API. docs/reference/web.md describes them.

`app` has the routes. A browser joins a `room`, which is a `table` or a `counter`, through `sockets`. It sends
`commands`, and gets back its own part of the room's state, which `pictures` puts together. `static` has the pages.
"""
