"""The dialogs, and the forms and previews that they are made of."""
