"""Each way to show a document. All escaping of users' text happens here."""
