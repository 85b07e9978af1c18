"""Pictures of graphs: layout, routes of edges, SVG and TikZ."""
