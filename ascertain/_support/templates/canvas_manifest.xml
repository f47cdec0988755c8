<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="{{ id }}_manifest" xmlns="http://www.imsglobal.org/xsd/imscp_v1p1">
<organizations/>
<resources>
<resource identifier="{{ id }}" type="imsqti_xmlv1p2"><file href="{{ id }}/{{ id }}.xml"/><dependency identifierref="{{ id }}_settings"/></resource>
<resource identifier="{{ id }}_settings" type="associatedcontent/imscc_xmlv1p1/learning-application-resource" href="{{ id }}/assessment_meta.xml"><file href="{{ id }}/assessment_meta.xml"/></resource>
{% for name in pictures %}
<resource identifier="{{ id }}_picture_{{ loop.index }}" type="webcontent" href="{{ name }}"><file href="{{ name }}"/></resource>
{% endfor %}
</resources>
</manifest>
