//! Behavioural measures, plots and the HTML report.
