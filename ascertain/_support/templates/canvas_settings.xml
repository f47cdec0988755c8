<?xml version="1.0" encoding="UTF-8"?>
{# Without this file, Canvas shows the right answers to each student who submits. #}
<quiz identifier="{{ id }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
<title>{{ title }}</title>
<shuffle_answers>false</shuffle_answers>
<hide_results>always</hide_results>
<quiz_type>assignment</quiz_type>
<points_possible>{{ pools.values() | map("first") | sum(attribute="points") }}</points_possible>
<show_correct_answers>false</show_correct_answers>
<allowed_attempts>1</allowed_attempts>
</quiz>
