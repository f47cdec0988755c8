format: jb-book
root: book/index
parts:
  - caption: Before you start
    chapters:
      - file: book/primer
      - file: book/exercises
  - caption: Part I. Three corrections
    numbered: 1
    chapters:
      - file: book/01-families-you-never-see
      - file: book/02-one-proband
      - file: book/03-joint-probands
      - file: book/04-thresholds
      - file: book/05-what-the-correction-changes
  - caption: Part II. Real families
    numbered: 1
    chapters:
      - file: book/06-pedigrees
      - file: book/07-between-single-and-complete
  - caption: Part III. Rare variants
    numbered: 1
    chapters:
      - file: book/08-penetrance-of-a-rare-variant
      - file: book/09-when-the-rule-is-unknown
      - file: book/10-does-the-variant-cause-the-disease
  - caption: Part IV. Into practice
    numbered: 1
    chapters:
      - file: book/11-age
      - file: book/12-clinic-biobank-and-counselling
      - file: book/13-your-own-families
  - caption: Part V. Beyond one gene
    numbered: 1
    chapters:
      - file: book/14-twins
      - file: book/15-risk-that-runs-in-families
      - file: book/16-illusions
  - caption: For instructors
    chapters:
      - file: book/instructors
      - file: book/course-plans
      - file: book/slides
      - file: book/grading
      - file: book/papers-and-quizzes
      - file: book/authoring
  - caption: Reference
    chapters:
      - file: book/which-denominator
      - file: book/glossary
      - file: book/published
      - file: book/package
      - file: book/files
      - file: book/reports
      - file: book/speed
      - file: book/contributing
      - file: book/bibliography
