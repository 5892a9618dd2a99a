"""Tables, plots and pages. They read results and never measure."""
