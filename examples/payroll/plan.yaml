title: What does each department cost?

tables:
  by_department:
    title: Gross pay by department
    totals: {from: payroll, groupBy: [department], count: employees, sum: {gross_pay: gross_pay}}
  average:
    title: Average pay by department
    sql: |
      SELECT department, round(gross_pay / employees, 2) AS average_pay
      FROM by_department ORDER BY 2 DESC

text: |
  The departments that are large enough to be shown pay **{{sum by_department.gross_pay}}** to
  {{sum by_department.employees}} employees. Average pay is highest in {{average.department}}, at
  {{average.average_pay}}.

  {{table by_department totals=employees,gross_pay share=gross_pay}}

  {{chart average type=bar x=department y=average_pay}}
