from django.urls import path

from prove2me.site.skills import serving

urlpatterns = [path("skills.zip", serving.archive), path("<path:name>", serving.document)]
