from learners.tree.units import UnitCalibration, likeliest_unit

__all__ = ["UnitCalibration", "likeliest_unit"]
