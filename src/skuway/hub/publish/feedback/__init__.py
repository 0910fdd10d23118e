"""Reading the shop side's answers, and handing the receipts on to Logidav."""
