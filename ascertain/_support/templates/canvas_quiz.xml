<?xml version="1.0" encoding="UTF-8"?>
{# Canvas takes every number or word that an item lists to be a right answer. So known mistakes are
   listed only among options, and otherwise go in the feedback for any wrong answer. Students can
   be shown any feedback, so model answers are left to the key. #}
{% set kinds = {"number": "numerical", "options": "multiple_choice", "typed": "short_answer", "essay": "essay"} %}
{% macro field(label, entry) %}<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>{% endmacro %}
{% macro html(text) %}<material><mattext texttype="text/html">{{ text | forceescape }}</mattext></material>{% endmacro %}
{% macro feedback(id, text) %}<itemfeedback ident="{{ id }}_fb"><flow_mat>{{ html(text) }}</flow_mat></itemfeedback>{% endmacro %}
{% macro shown(id) %}<displayfeedback feedbacktype="Response" linkrefid="{{ id }}_fb"/>{% endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ id }}" title="{{ title }}">
<qtimetadata>{{ field("cc_maxattempts", 1) }}</qtimetadata>
<section ident="root_section">
{% for name, items in pools.items() %}
{% set pool = id ~ "_" ~ loop.index %}
<section ident="{{ pool }}" title="{{ name }}">
<selection_ordering><selection><selection_number>1</selection_number><selection_extension><points_per_item>{{ items[0].points }}</points_per_item></selection_extension></selection></selection_ordering>
{% for item in items %}
{% set ask = item.ask %}
{% set right = ask.answers | selectattr("share", "eq", 1) | list %}
{% set mistakes = ask.answers | selectattr("feedback") | list %}
<item ident="{{ pool }}_{{ loop.index }}" title="{{ name }}, variant {{ loop.index }}">
<itemmetadata><qtimetadata>{{ field("question_type", kinds[ask.kind] ~ "_question") }}{{ field("points_possible", item.points) }}</qtimetadata></itemmetadata>
<presentation>
{{ html(item.html) }}
{% if ask.kind == "options" %}
<response_lid ident="response1" rcardinality="Single"><render_choice>
{% for answer in ask.answers %}
<response_label ident="{{ 1000 + loop.index }}"><material><mattext texttype="text/plain">{{ answer.value }}</mattext></material></response_label>
{% endfor %}
</render_choice></response_lid>
{% else %}
<response_str ident="response1" rcardinality="Single"><render_fib{% if ask.kind == "number" %} fibtype="Decimal"{% endif %}><response_label ident="answer1"/></render_fib></response_str>
{% endif %}
</presentation>
<resprocessing>
<outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
{% for answer in ask.answers if ask.kind == "options" %}
{% if answer.feedback %}
<respcondition continue="Yes"><conditionvar><varequal respident="response1">{{ 1000 + loop.index }}</varequal></conditionvar>{{ shown(1000 + loop.index) }}</respcondition>
{% endif %}
{% endfor %}
{% if ask.kind == "essay" %}
<respcondition continue="No"><conditionvar><other/></conditionvar></respcondition>
{% else %}
<respcondition continue="No"><conditionvar>
{% if ask.kind == "number" %}
<vargte respident="response1">{{ (right[0].value - right[0].margin) | round(4) }}</vargte><varlte respident="response1">{{ (right[0].value + right[0].margin) | round(4) }}</varlte>
{% elif ask.kind == "options" %}
<varequal respident="response1">{{ 1001 + ask.answers.index(right[0]) }}</varequal>
{% else %}
{% for answer in right %}<varequal respident="response1">{{ answer.value }}</varequal>{% endfor %}
{% endif %}
</conditionvar><setvar action="Set" varname="SCORE">100</setvar></respcondition>
{% if mistakes and ask.kind != "options" %}
<respcondition continue="Yes"><conditionvar><other/></conditionvar>{{ shown("general_incorrect") }}</respcondition>
{% endif %}
{% endif %}
</resprocessing>
{% if ask.kind == "options" %}
{% for answer in ask.answers %}{% if answer.feedback %}{{ feedback(1000 + loop.index, answer.feedback | e) }}{% endif %}{% endfor %}
{% elif mistakes %}
{% set notes %}{% for answer in (mistakes if ask.kind == "number" else mistakes | unique(attribute="feedback")) %}<p>If you got {{ "%g" % answer.value if ask.kind == "number" else answer.value }}: {{ answer.feedback }}</p>{% endfor %}{% endset %}
{{ feedback("general_incorrect", notes) }}
{% endif %}
</item>
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
