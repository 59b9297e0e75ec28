"""The pages for people. Like the API's views they hold no rules, and call the functions that do."""
