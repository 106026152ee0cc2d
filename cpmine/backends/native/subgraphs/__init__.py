"""Connected subgraphs of a graph database, by DFS codes over lazy embeddings."""
