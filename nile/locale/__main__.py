from nile.locale import update

update()
