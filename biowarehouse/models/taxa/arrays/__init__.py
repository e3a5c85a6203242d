"""Find the names of taxa in text, without a database. `finder` lists the stages."""
