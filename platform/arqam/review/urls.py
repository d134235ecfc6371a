from django.urls import path

from arqam.review import desk, figures, grid, remaining, speakers

urlpatterns = [
    path("", desk.desk, name="desk"),
    path("next/", desk.next_take, name="next_take"),
    path("takes/<uuid:take_id>/", desk.one_take, name="take"),
    path("takes/<uuid:take_id>.wav", desk.take_audio, name="take_audio"),
    path("clips/<int:clip_id>.wav", desk.clip_audio, name="clip_audio"),
    path("undo/<int:review_id>/", desk.undo, name="undo"),
    path("grid/", grid.grid, name="grid"),
    path("grid/rank/", grid.rank_suspects, name="rank_suspects"),
    path("speakers/", speakers.speaker_list, name="speakers"),
    path("speakers/merge/", speakers.merge, name="merge"),
    path("speakers/dismiss/", remaining.dismiss, name="dismiss_remaining"),
    path("speakers/<int:speaker_id>/block/", speakers.block, name="block"),
    path("figures/", figures.review_figures, name="review_figures"),
]
