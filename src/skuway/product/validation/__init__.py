"""The rules that a change must meet. The loader and the hub both use them. No I/O.

`Validator.check` needs only the shop's structure. `Admission.admit` also needs the product's
present type, set and values. `Canonical` runs both, and spells the result as the shop reader does.
"""
