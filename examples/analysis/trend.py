"""Fits a straight line to the weekly totals that Lazaret computed for trend.yaml."""

import csv
import statistics

with open("/inputs/by_week.csv", newline="") as file:
    weeks = list(csv.DictReader(file))

numbers = [int(week["number"]) for week in weeks]
totals = [float(week["spent"]) for week in weeks]
slope, intercept = statistics.linear_regression(numbers, totals)
explained = 100 * statistics.correlation(numbers, totals) ** 2

with open("/outputs/fit.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["slope", "intercept", "explained"])
    writer.writerow([f"{slope:.2f}", f"{intercept:.2f}", f"{explained:.1f}"])
